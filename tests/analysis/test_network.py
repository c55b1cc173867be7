from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import study_1994
from hypothesis import given
from hypothesis import strategies as st
from null_studies import noise_images
from numpy.testing import assert_allclose
from scipy.stats import norm

from facespace.analysis.models.autoassociator import Autoassociator, inner_products
from facespace.analysis.network.effects import balanced_memory, episodic_d_primes, three_effects
from facespace.analysis.network.histories import Pool, history_sizes, learn_histories, load_pool
from facespace.analysis.network.recall import cosine_stage
from facespace.analysis.network.stages import network_stages
from facespace.common.errors import FacespaceError
from facespace.experiments.simulation.latent_faces import LatentFaces
from facespace.protocols.analysis_options import AnalysisOptions, NetworkOptions, StructureOptions
from facespace.protocols.image_formats import PRESETS
from facespace.protocols.simulation_parameters import load_observer
from facespace.stimuli.faceset import FaceSet
from facespace.stimuli.photographs.prepare import prepare_set

seeds = st.integers(0, 2**32 - 1)
PAPER = NetworkOptions()


def unit(rows):
    return rows / np.linalg.norm(rows, axis=-1, keepdims=True)


def noise_pool(counts, rng, pixels=400):
    group = np.repeat(list(counts), list(counts.values()))
    images = rng.uniform(size=(len(group), pixels))
    sex = np.resize(["female", "male"], len(group))
    return Pool(pd.Index([f"face {n}" for n in range(len(group))]), group, sex, images, images)


@pytest.fixture(scope="module")
def generated_set(full_study):
    return FaceSet.load(full_study.stimuli / "faces-1994")


@pytest.fixture(scope="module")
def generated(generated_set):
    return load_pool(generated_set, ["A", "B"])


@given(seeds, st.integers(1, 12))
def test_hebbian_recall_is_the_explicit_memory_matrix(seed, count):
    learned, faces = np.split(np.random.default_rng(seed).uniform(size=(count + 3, 8)), [count])
    explicit = unit(faces) @ sum(np.outer(face, face) for face in unit(learned))
    memory = Autoassociator(learned, "hebbian")
    assert_allclose(memory.recall(faces), explicit, atol=1e-10)
    assert_allclose(memory.cosine(faces), np.vecdot(unit(explicit), unit(faces)))


def test_widrow_hoff_recall_is_where_the_delta_rule_ends():
    learned, faces = np.split(np.random.default_rng(0).uniform(size=(9, 12)), [5])
    weights = np.zeros((12, 12))
    for face in np.tile(unit(learned), (1000, 1)):
        weights += 0.5 * np.outer(face - weights @ face, face)
    assert_allclose(Autoassociator(learned).recall(faces), unit(faces) @ weights.T, atol=1e-9)


def test_ranges_count_from_one_and_include_both_ends():
    images = np.random.default_rng(0).integers(0, 256, (70, 50, 47), dtype=np.uint8)
    rows = unit(images.reshape(70, -1).astype(float))
    basis = np.linalg.svd(rows[:60], full_matrices=False)[2][19:55]
    expected, memory = rows[60:] @ basis.T @ basis, Autoassociator(images[:60])
    assert_allclose(memory.recall(images[60:], (20, 55)), expected.reshape(10, 50, 47), atol=1e-12)
    assert_allclose(memory.cosine(images[60:], (20, 55)), np.vecdot(unit(expected), rows[60:]), atol=1e-12)
    assert memory.cosine(images[60], (20, 55)) == pytest.approx(np.linalg.norm(expected[0]))
    assert_allclose(abs(memory.eigenvectors((20, 55)).reshape(36, -1) @ basis.T), np.eye(36), atol=1e-9)


def test_inner_products_of_bytes_are_exact():
    images = np.random.default_rng(0).integers(250, 256, (3, 5000), np.uint8)
    assert (inner_products(images) == images.astype(int) @ images.T.astype(int)).all()


def test_a_repeated_face_adds_no_eigenvector():
    faces = np.random.default_rng(0).uniform(size=(5, 3000))
    memory = Autoassociator([*faces[:4], 2 * faces[0], faces[1] + faces[2]])
    assert memory.rank == 4
    assert_allclose(memory.cosine(faces), Autoassociator(faces[:4]).cosine(faces))


def test_labels_are_kept_and_matched():
    table = pd.DataFrame(np.random.default_rng(0).uniform(size=(5, 6)), list("vwxyz"), list("abcdef"))
    memory, backwards = Autoassociator(table[:3]), table.iloc[::-1, ::-1]
    pd.testing.assert_frame_equal(memory.recall(backwards), memory.recall(table).iloc[::-1, ::-1])
    pd.testing.assert_series_equal(memory.cosine(backwards), memory.cosine(table)[::-1])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Autoassociator(np.eye(4)).cosine(np.eye(4), (2, 5)), "2–5 were asked for.* has 1–4"),
        (lambda: Autoassociator(np.eye(4)).recall(np.eye(4), (0, 2)), "0–2 were asked for"),
        (lambda: Autoassociator(np.eye(4)).cosine(np.ones((2, 6))), "one size"),
        (lambda: Autoassociator([[1, 2], [0, 0]]), "Faces 1 are all black"),
        (lambda: Autoassociator(np.eye(2)).cosine([[np.nan, 1]]), "Faces 0 are all black or lack pixels"),
        (lambda: Autoassociator([[1, 2], [1]]), "one size"),
        (lambda: Autoassociator(np.eye(2), "hebb"), "Did you mean 'hebbian'"),
    ],
)
def test_the_memory_names_what_is_wrong(call, message):
    with pytest.raises(FacespaceError, match=message):
        call()


@given(seeds, st.lists(st.integers(4, 170), min_size=2, max_size=3))
def test_no_face_is_recalled_by_a_history_that_learned_it(seed, counts):
    rng = np.random.default_rng(seed)
    pool = noise_pool(dict(zip("ABC", counts, strict=False)), rng)
    histories = learn_histories(pool, "A", PAPER, rng)
    table = histories.table()
    assert not set(histories.learned[0]) & set(histories.learned[1])
    assert (table["learned_by"] != table["recalled_by"]).all()
    # A learned face would come back perfectly, whatever the table says.
    assert histories.cosines().max() < 0.99
    for memory, learned in zip(histories.memories, histories.learned, strict=True):
        assert_allclose(memory.cosine(pool.vectors[learned]), 1)


def test_histories_have_the_papers_mix(generated):
    for learned in learn_histories(generated, "B", PAPER, np.random.default_rng(0)).learned:
        mix = pd.crosstab(generated.group[learned], generated.sex[learned])
        assert (sorted(mix.loc["B"]), sorted(mix.loc["A"])) == ([37, 38], [5, 5])


def test_histories_shrink_in_proportion_to_the_scarcer_group():
    assert history_sizes({"A": 120, "B": 120}, "A", PAPER) == {"A": 60, "B": 8}
    assert history_sizes({"A": 200, "B": 9}, "A", PAPER) == {"A": 30, "B": 4}


def test_short_vectors_give_the_cosines_of_the_images(generated):
    histories = learn_histories(generated, "A", PAPER, np.random.default_rng(0))
    served = histories.recalled_by == 1
    from_images = Autoassociator(generated.pixels[histories.learned[1]]).cosine(
        generated.pixels[served], (20, 55)
    )
    assert_allclose(histories.cosines((20, 55))[served], from_images, atol=1e-9, rtol=0)


def test_on_generated_faces_the_advantage_follows_the_majority(generated):
    rng = np.random.default_rng(0)
    effects = pd.concat(three_effects(generated, majority, PAPER, rng) for majority in "AB").set_index(
        "measure"
    )
    gaps = effects["majority_mean"] - effects["minority_mean"]
    assert (gaps["cosine"] > 0).all() and (effects.loc["cosine", "showing"] >= 45).all()
    # In any one set, one group's faces are easier to tell apart. The mean over majorities cancels that.
    assert gaps["d_prime_2a"].mean() > 0.1 and gaps["d_prime_2b"].mean() > 0


@pytest.mark.parametrize("rule", ["widrow-hoff", "hebbian"])
def test_episodic_d_prime_is_that_of_the_explicit_memory_matrices(rule):
    rng = np.random.default_rng(0)
    learned, lists = unit(rng.uniform(size=(12, 30))), unit(rng.uniform(size=(2, 2, 4, 30)))
    options = NetworkOptions(rule=rule, range_2a=(1, 5), range_2b=(3, 11), history_weight=0.9)

    def matrix(faces, first, last):
        _, sizes, axes = np.linalg.svd(faces.reshape(-1, 30), full_matrices=False)
        gains = sizes**2 if rule == "hebbian" else np.ones(len(sizes))
        return (axes.T * gains)[:, first - 1 : last] @ axes[first - 1 : last]

    found = episodic_d_primes(Autoassociator(learned, rule), lists, options)
    for name, span in {"d_prime_2a": (1, 5), "d_prime_2b": (3, 11)}.items():
        expected = []
        for old, new in (0, 1), (1, 0):
            memory = 0.9 * matrix(learned, 1, 12) + 0.1 * matrix(lists[:, old], *span)
            cosines = np.vecdot(unit(lists @ memory), lists)
            midway = (cosines[:, old].mean(axis=1) + cosines[:, new].mean(axis=1))[:, None] / 2
            z = [norm.ppf(((cosines[:, each] > midway).sum(axis=1) + 0.5) / 5) for each in (old, new)]
            expected.append(z[0] - z[1])
        assert_allclose(found[name], np.mean(expected, axis=0))
    beyond = options.model_copy(update={"range_2b": (9, 12)})
    assert list(episodic_d_primes(Autoassociator(learned), lists, beyond)) == ["d_prime_2a"]


def test_networks_of_unlike_size_are_not_compared():
    faces = study_1994.population({"A": 69, "B": 13})
    face_sets = {"recognition": noise_images(faces.faces, np.random.default_rng(0))}
    options = AnalysisOptions(network=NetworkOptions(include=True))
    data = study_1994.dataset(faces, questions={}, own="B", face_sets=face_sets, options=options)
    findings = [finding for result in network_stages(data) for finding in result.findings]
    small, unlike = (each.text for each in findings if each.finding == "network_effects")
    assert "only 1 A + 6 B" in small and "differ in size" in unlike
    recall = [each for each in findings if each.finding == "network_recall"]
    assert recall and all(each.verdict == "no basis" and "only 1 A + 6 B" in each.text for each in recall)


def test_responders_give_the_cosine_the_papers_loadings_and_notice_small_features(generated_set):
    """This is calibration: the responders were built to."""
    latent = LatentFaces.from_images(generated_set, load_observer(), "default", 0)
    options = AnalysisOptions(structure=StructureOptions(resamples=0))
    data = study_1994.dataset(latent, face_sets={"recognition": generated_set}, options=options)
    own = cosine_stage("", data).tables["network_pca_findings"].query("face_group == 'A'")
    assert len(own) == 6 and (np.sign(own["loading"]) == np.sign(own["published"])).all()
    assert (own.query("anchor == 'd_prime'")["loading"].abs() > 0.5).all()
    featured = generated_set.manifest.set_index("face")["feature"] != ""
    memorability = latent.truth("A")["factor_memorability"].groupby(featured).mean()
    assert memorability[True] - memorability[False] > 0.5  # four standard errors
    assert_allclose(np.corrcoef(latent.factors.T), np.eye(4), atol=0.2)


def test_on_london_photographs_novel_majority_faces_are_recalled_better(reference, tmp_path):
    people = pd.read_csv(reference / "london" / "london_info.csv", dtype=str)
    people = people.rename(columns={"face_id": "face", "face_gender": "sex", "face_eth": "group"})
    people.assign(file=people["face"] + "_03.jpg").to_csv(tmp_path / "people.csv")
    prepare_set(
        reference / "london" / "neutral_front", tmp_path / "set", PRESETS["1994"], tmp_path / "people.csv"
    )
    pool = load_pool(FaceSet.load(tmp_path / "set"), set(people["group"]))
    effects = three_effects(pool, "white", PAPER, np.random.default_rng(0))
    recall = effects[effects["measure"] == "cosine"]
    assert len(recall) == 2
    assert (recall["majority_mean"] > recall["minority_mean"]).all()
    assert (recall["showing"] >= 45).all()


def test_groups_that_do_not_differ_show_no_advantage():
    rng = np.random.default_rng(0)
    effects = three_effects(noise_pool({"A": 160, "B": 160}, rng, 200), "A", PAPER, rng).set_index("measure")
    gap = (effects["majority_mean"] - effects["minority_mean"]).abs()
    assert gap["cosine"] < 0.003
    assert gap[["d_prime_2a", "d_prime_2b"]].max() < 0.35  # three standard errors of 50 draws


def test_a_planted_difference_is_found_on_its_eigenvector():
    rng = np.random.default_rng(0)
    pool = noise_pool({"A": 100, "B": 100}, rng)
    images = pool.pixels + np.outer(pool.group == "A", np.resize([0.4, -0.4], 400))
    images += np.outer(pool.sex == "male", np.resize([0.2, 0.2, -0.2, -0.2], 400))
    memory = balanced_memory(replace(pool, pixels=images.reshape(-1, 20, 20), vectors=images), rng)
    accuracy = memory.prediction.pivot(index="eigenvector", columns="category", values="unlearned")
    assert len(memory.learned) == 80
    assert accuracy.loc[2, "group"] > 0.95 and accuracy.loc[3, "sex"] > 0.95
    assert (accuracy.loc[4:] < 0.7).all(axis=None)


def test_one_labelled_face_is_matched_by_label():
    learned = pd.DataFrame(np.random.default_rng(0).random((3, 8)))
    memory, face = Autoassociator(learned), learned.iloc[0].iloc[::-1]
    assert memory.cosine(face) == pytest.approx(1)
    assert list(memory.recall(face)) == pytest.approx(list(face / np.linalg.norm(face)))
