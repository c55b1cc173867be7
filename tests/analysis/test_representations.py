"""Representations of the images, and the stage that tests them against people."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import study_models
from numpy.testing import assert_allclose
from PIL import Image
from pydantic import ValidationError
from scipy.spatial import procrustes
from scipy.spatial.distance import cdist, pdist, squareform
from study_models import by_summed_similarity, compared, means
from support_results import blocks, found, words, write

from facespace.analysis.dataset import Dataset
from facespace.analysis.report.blocks import Plot
from facespace.analysis.representations.packing import packings
from facespace.analysis.representations.predictions import Distances
from facespace.analysis.representations.spaces import distances, represent
from facespace.analysis.representations.stage import model_stages
from facespace.common.errors import CannotAnalyseError
from facespace.protocols.analysis_options import AnalysisOptions
from facespace.stimuli.faceset import FaceSet

TABLES = "one.csv", "two.csv"


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(scope="module")
def generated(full_study):
    return FaceSet.load(full_study.stimuli / "faces-2004")


@pytest.fixture(scope="module")
def noise(tmp_path_factory):
    """Two tiny photographs of each face, and two embeddings. In the second, B faces lie closer together."""
    folder, rng = tmp_path_factory.mktemp("faces"), np.random.default_rng(0)
    rows = pd.MultiIndex.from_product([["A", "B"], ["female", "male"], range(60), ["neutral", "smiling"]])
    manifest = rows.to_frame(False, ["group", "sex", "face", "expression"])
    manifest["face"] = manifest["group"] + manifest["sex"] + manifest["face"].astype(str)
    manifest["file"] = manifest["face"] + manifest["expression"] + ".png"
    manifest.to_csv(folder / "manifest.csv", index=False)
    for file in manifest["file"]:
        Image.fromarray(rng.integers(0, 256, (4, 3), np.uint8)).save(folder / file)
    for name, spread in zip(TABLES, (1, 0.5), strict=True):
        vectors = rng.normal(size=(len(manifest), 5)) * np.where(manifest[["group"]] == "B", spread, 1)
        pd.DataFrame(vectors, manifest["file"]).add_prefix("unit_").to_csv(folder / name)
    return FaceSet.load(folder)


def table_of(noise, name, expression="neutral"):
    table = pd.read_csv(noise.folder / name, index_col="file")
    return table.loc[noise.faces.index + f"{expression}.png"].set_axis(noise.faces.index)


def study(task, noise, rng, name="one.csv", responder="default"):
    return study_models.study(task, noise, TABLES, table_of(noise, name), rng, responder)


def test_pixels_and_eigenvector_ranges_give_the_distances_of_their_definitions(generated):
    faces = generated.faces.index[~generated.faces["average"]]
    pixels, images = (
        generated.pixels(faces).reshape(len(faces), -1) * 1.0,
        [(face, "neutral") for face in faces],
    )
    assert_allclose(distances(represent("pixels", generated, images[5:9])), squareform(pdist(pixels[5:9])))
    unit = pixels / np.linalg.norm(pixels, axis=1, keepdims=True)
    scores, sizes, _ = np.linalg.svd(unit @ unit.T)
    # The memory learns the whole set, whichever of its faces are asked for.
    assert_allclose(
        pdist(represent("network 3-10", generated, images[::4])), pdist((scores * sizes**0.5)[::4, 2:10])
    )
    with pytest.raises(CannotAnalyseError, match="these 42 images has only 42"):
        represent("network 20-55", generated, images)


def test_shape_distances_are_procrustes_distances(generated):
    images = [(face, "smiling") for face in generated.faces.index[::6]]
    points = [generated.landmarks(*image) for image in images]

    class Moved(FaceSet):
        def landmarks(self, face, expression="neutral"):
            a, b = np.random.default_rng(list(face.encode())).normal(size=2)
            return super().landmarks(face, expression) @ [[a, b], [-b, a]] + 100 * a

    expected = [procrustes(one, other)[2] ** 0.5 for n, one in enumerate(points) for other in points[n + 1 :]]
    assert_allclose(
        pdist(represent("shape", Moved(generated.folder, generated.columns), images)), expected, rtol=0.01
    )


@pytest.mark.parametrize(
    "text",
    [
        "file,a,b\nAmale1neutral.png,3,-4e-1\nother.png,x,\nAmale0neutral.png,1.5,2\n",
        "\ufeffFace;Expression;Group;0;1\r\nAmale0;smile;A;9;9\r\nAmale0;N;A;1,5;2\r\nAmale1;;A;3;-0,4\r\n",
        ",face,a,b\n0,Amale0,1.5,2\n1,Amale1,3,-.4\n",
    ],
)
def test_an_embedding_is_matched_to_the_images_however_it_was_saved(noise, tmp_path, text):
    (tmp_path / "net.csv").write_bytes(text.encode())
    vectors = represent(
        "net.csv", replace(noise, folder=tmp_path), [("Amale0", "neutral"), ("Amale1", "neutral")]
    )
    assert_allclose(vectors, [[1.5, 2], [3, -0.4]])


@pytest.mark.parametrize("first", [0, 1])
def test_row_numbers_are_no_dimension_and_ids_may_have_lost_their_zeros(noise, tmp_path, first):
    manifest = noise.manifest.query("expression == 'neutral'")[:8].assign(face=[f"00{n}" for n in range(8)])
    (tmp_path / "net.csv").write_text("X,face,a\n" + "".join(f"{n + first},{n},{n * n}\n" for n in range(8)))
    images = [("007", "neutral"), ("002", "neutral")]
    assert represent("net.csv", FaceSet(tmp_path, manifest.to_dict("list")), images).tolist() == [[49], [4]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (None, "There is no net.csv beside the images"),
        ("name,a\nAmale0,1\nAmale1,2\n", "needs a column 'file' or 'face'"),
        ("face,a\nAmale0,1\nAmale2,2\n", r"no row for Amale1 \(neutral\)"),
        ("face,a\nAmale0,1\nAmale1,2\nAmale0,3\n", "row 4: face 'Amale0' is listed twice"),
        ("face,a,b\nAmale0,1,2\nAmale1,2,old\n", "row 3: the cell 'old' is not a number"),
        ("face,a,b\nAmale0,1,NA\nAmale1,2,3\n", "row 2: the cell 'NA' is blank or missing"),
        ("face,a\nAmale0,1\nAmale1,1\n", "no column of numbers in which the images differ"),
        ("face,group\nAmale0,A\nAmale1,A\n", "no column of numbers"),
    ],
)
def test_a_faulty_embedding_is_named(noise, tmp_path, text, message):
    if text:
        (tmp_path / "net.csv").write_text(text)
    with pytest.raises(CannotAnalyseError, match=message):
        represent("net.csv", replace(noise, folder=tmp_path), [("Amale0", "neutral"), ("Amale1", "neutral")])


@pytest.mark.parametrize(
    ("name", "message"),
    [("pixel", "Did you mean 'pixels'"), ("network 9-2", "backwards"), ("../a.csv", "without its folder")],
)
def test_a_mistyped_representation_is_refused(name, message):
    with pytest.raises(ValidationError, match=message):
        AnalysisOptions(representations=[name])


@pytest.mark.parametrize(("driver", "rival"), [TABLES, TABLES[::-1]])
@pytest.mark.parametrize("task", study_models.TASKS)
def test_the_representation_that_drives_the_answers_is_picked(noise, rng, task, driver, rival):
    result = compared(study(task, noise, rng, driver))
    first = result.findings[task == "recognition"]  # there, the false alarms
    assert first.verdict == "supported" and f"the representation '{driver}' predicted" in first.text
    assert f"It did reliably better than '{rival}'." in first.text
    rows = result.tables["model_comparison"].query("predictor != 'summed_similarity' and relation != 'other'")
    assert (rows.query("rank == 1")["representation"] == driver).all()
    assert set(zip(rows["face_group"], rows["relation"], strict=True)) == {("A", "own"), ("", "mean")}


@pytest.mark.parametrize(("sign", "verdict"), [(1, "supported"), (-1, "opposite")])
def test_summed_similarity_follows_each_persons_own_list(noise, rng, sign, verdict):
    data = by_summed_similarity(study("recognition", noise, rng), table_of(noise, "one.csv"), rng, sign)
    result = compared(data)
    for measure in "hits", "false_alarms":
        finding = found([result], "model_prediction", measure=f"{measure} by summed_similarity")
        assert finding.verdict == verdict and "'one.csv'" in finding.text
        assert ("the reverse held" in finding.text) == (sign < 0)


def test_a_person_who_came_twice_has_a_list_for_each_visit(noise, rng):
    data = study("recognition", noise, rng)
    trials = data.trials["recognition"].assign(visit=lambda rows: rows["face_group"])
    both, alone = (
        compared(replace(data, trials={"recognition": rows}))
        .tables["model_comparison"]
        .query("face_group == 'B'")
        for rows in (trials, trials.query("visit == 'B'"))
    )
    assert_allclose(both["r"], alone["r"])


def test_recognition_is_predicted_from_the_photographs_that_were_studied_and_tested(noise, rng):
    data = study("recognition", noise, rng)
    trials = data.trials["recognition"].assign(study_image="neutral", expression="smiling", rotation=0.0)
    trials.loc[::5, "rotation"] = 180
    trials = trials.assign(turn=trials["rotation"].astype(str), pace=np.resize(["fast", "slow"], len(trials)))
    factors = {"recognition": {"turn": ("0.0", "180.0"), "pace": ("fast", "slow")}}
    result = compared(replace(data, trials={"recognition": trials}, factors=factors))
    assert [each.text.endswith("pools over pace.") for each in result.findings] == [True] * 4 + [False] * 2
    rows = result.tables["model_comparison"].query("representation == 'one.csv' and face_group == 'B'")
    images = set(zip(rows["measure"], rows["images"], strict=True))
    assert images == {("hits", "neutral then smiling"), ("false_alarms", "smiling")}
    assert "rotated trials are left out" in words([result])
    upright = trials.query("rotation == 0 and face_group == 'B'")
    studied, tested = (
        table_of(noise, "one.csv"),
        table_of(noise, "one.csv", "smiling").loc[upright["face"].unique()],
    )
    expected = {}
    for person, answers in upright.groupby("participant"):
        shown = tested.loc[answers["face"]]
        learned = studied.loc[trials.query("participant == @person and studied")["face"]]
        summed = np.exp(-cdist(shown, learned) / pdist(tested).std()).sum(axis=1)
        for measure, kept in {"hits": answers["studied"], "false_alarms": ~answers["studied"]}.items():
            distinct = cdist(shown, tested).mean(axis=1) * (1 if measure == "hits" else -1)
            for predictor, x in {"summed_similarity": summed, "distinctiveness": distinct}.items():
                if answers["said_old"][kept].nunique() > 1:
                    expected[measure, predictor, person] = np.corrcoef(x[kept], answers["said_old"][kept])[
                        0, 1
                    ]
    expected = pd.Series(expected).groupby(level=[0, 1]).mean()
    assert_allclose(rows.set_index(["measure", "predictor"])["r"].sort_index(), expected)


def test_the_groups_alone_earn_a_representation_nothing(noise, rng, tmp_path):
    data = study("similarity", noise, rng)
    apart = table_of(noise, "two.csv").assign(side=100.0 * (noise.faces["group"] == "A"))
    apart.to_csv(tmp_path / "groups.csv")
    options, face_sets = (
        AnalysisOptions(representations=["groups.csv"]),
        {"similarity": replace(noise, folder=tmp_path)},
    )
    result = compared(replace(data, options=options, face_sets=face_sets))
    assert found([result], "model_prediction").verdict == "not shown"
    assert abs(means(result)["r"].item()) < 0.15 < means(result)["ceiling_low"].item()


@pytest.mark.parametrize("task", study_models.TASKS)
def test_random_answers_support_nothing(noise, rng, task):
    result = compared(study(task, noise, rng, responder="random"))
    claims = [each for each in result.findings if each.finding == "model_prediction"]
    assert {each.verdict for each in claims} == {"not shown"}
    assert all("no representation reliably predicted" in each.text for each in claims)


def test_packing_is_of_the_representation_and_the_report_shows_it_all(noise, rng, tmp_path):
    data = study("similarity", noise, rng)
    result = compared(data)
    loose, tight = (found([result], "model_packing", measure=name) for name in TABLES)
    assert loose.verdict == "not shown" and "neither A nor B" in loose.text
    assert tight.verdict == "supported" and "B faces lie closer together than A" in tight.text
    shown = table_of(noise, "two.csv").loc[np.unique(data.trials["similarity"][["left_face", "right_face"]])]
    a, b = (pdist(rows).mean() for _, rows in shown.groupby(noise.faces["group"]))
    assert tight.estimate == pytest.approx(2 * (a - b) / (a + b))
    assert len(blocks([result], Plot)) == 1
    assert not re.findall(r"\b(?:nan|undefined)\b", write([result], tmp_path / "report.html"))


def test_groups_that_are_packed_alike_seldom_seem_to_differ(rng):
    groups = pd.Series(np.repeat(["A", "B"], [9, 30]))
    apart = np.array([squareform(pdist(each)) for each in rng.standard_t(5, size=(1000, 39, 8))])
    found = packings(
        ["noise"] * 1000, Distances({(n, "neutral"): n for n in range(39)}, apart), groups, "neutral"
    )
    assert 0.02 < np.mean([each.test.p < 0.05 for each in found]) < 0.08


def test_the_interval_of_a_correlation_stays_within_its_range(noise, rng):
    data = study("similarity", noise, rng, responder="random")
    two = data.trials["similarity"].query("participant in ['SA000', 'SA001']")
    few = two["left_face"].unique()[:7]
    two = two[two["left_face"].isin(few) & two["right_face"].isin(few)]
    ends = compared(replace(data, trials={"similarity": two})).tables["model_comparison"][
        ["ci_low", "ci_high"]
    ]
    assert ends.abs().max(axis=None) == 1


def test_one_person_is_no_basis(noise, rng):
    data = study("similarity", noise, rng)
    result = compared(
        replace(data, trials={"similarity": data.trials["similarity"].query("participant == 'SA000'")})
    )
    assert found([result], "model_prediction").verdict == "no basis"
    assert means(result)["r"].max() > 0.2


def test_the_stage_runs_where_it_is_usual_or_asked_for(noise, rng):
    rated, recognised = study("similarity", noise, rng), study("recognition", noise, rng)
    assert not model_stages(replace(recognised, options=AnalysisOptions()), "recognition")
    assert not model_stages(Dataset(rated.trials), "similarity")
    assert not model_stages(replace(rated, options=AnalysisOptions(representations=[])), "similarity")
    assert "needs the images" in compared(replace(rated, face_sets={})).lacks
    usual = compared(replace(rated, options=AnalysisOptions()))
    assert list(means(usual)["representation"]) == ["pixels"] and not usual.cautions
    asked = compared(replace(rated, options=AnalysisOptions(representations=["shape", "pixels"])))
    assert "'shape' is left out" in asked.cautions[0] and "has no landmarks" in asked.cautions[0]
