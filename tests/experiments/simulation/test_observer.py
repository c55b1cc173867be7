"""The simulated observer. Agreement with the papers shows calibration, not replication."""

import json
from collections import defaultdict
from functools import cache

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import pdist, squareform
from scipy.stats import norm, ttest_1samp

from facespace.analysis.models.gcm import fit_gcm
from facespace.analysis.models.mds import fit_mds
from facespace.analysis.models.pca import congruence, principal_components
from facespace.analysis.models.signal_detection import signal_detection
from facespace.analysis.stats.basic import cronbach_alpha
from facespace.common.errors import FacespaceError
from facespace.common.seeds import stream
from facespace.experiments.simulation import image_traits
from facespace.experiments.simulation.latent_faces import RESPONDERS, LatentFaces
from facespace.experiments.steps import Trial
from facespace.experiments.tasks import plan, script
from facespace.experiments.tasks.counterbalancing import Assignment
from facespace.protocols.shipped_protocols import SHIPPED, shipped_protocol, shipped_protocols
from facespace.protocols.simulation_parameters import OBSERVER_FILE, load_observer
from facespace.protocols.tasks.base import Practice
from facespace.protocols.tasks.rating import Question
from facespace.stimuli.faceset import FaceSet
from facespace.stimuli.manifest import identities

PARAMETERS = load_observer()
PROTOCOLS = ("recognition", "typicality", "familiarity", "memorability", "similarity", "naming")
SEEDS = range(20)
protocol_named = cache(shipped_protocol)


def latent_faces(groups="AB", per_cell=12):
    rows = [
        (group, sex, number == 0)
        for group in groups
        for sex in ("female", "male")
        for number in range(per_cell + 1)
    ]
    return pd.DataFrame(rows, columns=["group", "sex", "average"]).rename(index=str)


def plan_for(protocol, faces, slot=0, groups="AB"):
    return plan(
        protocol,
        identities(faces.index, faces),
        Assignment(tuple(groups), 1, slot, np.random.default_rng(slot)),
    )


@pytest.fixture(scope="module")
def sample(full_study):
    """Gives the population, and the last phase of `people` sessions of a shipped protocol."""
    face_set = cache(lambda name: FaceSet.load(full_study.stimuli / name))

    @cache
    def seen(name):
        faces = face_set(name).faces.sort_index()
        vectors = image_traits.face_vectors(face_set(name), faces.index, None)
        return faces, vectors, image_traits.reconstruction_errors(vectors)

    @cache
    def population(name, seed):
        """As `from_images` gives it, without reading them again for each seed."""
        faces, vectors, errors = seen(name)
        return LatentFaces.from_vectors(
            faces, vectors, PARAMETERS, "default", stream(seed, "population"), errors
        )

    @cache
    def planned(name, people):
        protocol = protocol_named(name)
        plans = [plan_for(protocol, face_set(protocol.stimuli).faces, slot) for slot in range(people)]
        return plans, pd.DataFrame(row | {"person": n} for n, rows in enumerate(plans) for row in rows)

    def simulate(name, people, seed, own="A"):
        protocol, (plans, table) = protocol_named(name), planned(name, people)
        truth = population(protocol.stimuli, seed)
        rng = np.random.default_rng([seed, PROTOCOLS.index(name)])
        responses = [each for rows in plans for each in truth.answer(protocol, rows, own, rng).responses]
        return truth, table.assign(response=responses).dropna(subset="response")

    return simulate


def detection(trials, by):
    old, yes = trials["studied"] == 1, trials["response"] <= 3
    counts = pd.concat([old & yes, old & ~yes, ~old & yes, ~old & ~yes], axis=1)
    counts = counts.groupby([trials[column] for column in by]).sum()
    return signal_detection(*(counts[column] for column in counts))


def test_d_prime_is_that_of_the_1994_paper(sample):
    for own, other, people, published in ("A", "B", 26, [1.36, 0.77]), ("B", "A", 9, [1.53, 0.84]):
        found = pd.concat(
            detection(sample("recognition", people, seed, own)[1], ["face_group", "person"]) for seed in SEEDS
        )
        assert found["d_prime"].groupby(level=0).mean()[[own, other]].tolist() == pytest.approx(
            published, abs=0.15
        )


@pytest.mark.parametrize(
    ("name", "people", "table_2", "within"),
    [
        ("typicality", 25, {"typicality": [1.95, 2.20]}, 0.15),
        ("memorability", 20, {"memorability": [2.48, 2.46], "attractiveness": [2.21, 2.18]}, 0.15),
        ("familiarity", 20, {"familiarity": [0.10, 0.07], "repetition": [0.23, 0.29]}, 0.04),
    ],
)
def test_rating_means_are_those_of_the_1994_paper(sample, name, people, table_2, within):
    trials = pd.concat(sample(name, people, seed)[1] for seed in SEEDS)
    means = trials.groupby(["question", "face_group"])["response"].mean()
    for question, published in table_2.items():
        assert means[question].tolist() == pytest.approx(published, abs=within)


def similarity_by_pair(population, trials):
    left, right = (population.faces.index.get_indexer(trials[side]) for side in ("left_face", "right_face"))
    ratings = np.zeros((946, 22))
    ratings[squareform(np.arange(946))[left, right], trials["person"]] = trials["response"]
    return ratings


def test_similarity_is_that_of_the_2004_paper(sample):
    means, alphas = [], []
    for seed in SEEDS:
        population, trials = sample("similarity", 22, seed)
        other_faces = (trials["left_group"] == "B").astype(int) + (trials["right_group"] == "B")
        means.append(trials["response"].groupby(other_faces).mean())
        alphas.append(cronbach_alpha(similarity_by_pair(population, trials)))
    assert np.mean(means, axis=0) == pytest.approx([3.9, 2.9, 4.6], abs=0.2)
    assert 0.85 < np.mean(alphas) < 0.95


def test_naming_is_that_of_the_2004_paper_and_improves(sample):
    trials = pd.concat(sample("naming", 30, seed)[1] for seed in SEEDS)
    right = trials["response"] == trials["name"]
    hits = right.groupby([trials["phase"], trials["face_group"]]).mean()
    assert hits["test"].tolist() == pytest.approx([0.568, 0.366], abs=0.05)
    by_cycle = right.groupby([trials["phase"], trials["cycle"]]).mean()
    assert (by_cycle["training_1"].diff().dropna() > 0).all()
    assert by_cycle["training_3"][2] > by_cycle["training_3"][1]


def test_components_recover_the_true_loadings(sample):
    population, trials = sample("recognition", 26, 0)
    rated = pd.concat(sample(name, 20, 0)[1] for name in ("typicality", "familiarity", "memorability"))
    table = detection(trials, ["face"])[["d_prime", "criterion"]]
    table = table.join(rated.pivot_table("response", "face", "question"))
    for group, axes in ("A", 4), ("B", 3):
        found = principal_components(table[population.faces["group"][table.index] == group]).loadings
        true = population.loadings(own=group == "A").iloc[:, :axes]
        assert found.shape[1] == axes
        assert congruence(true, found).abs().max(axis=1).min() > 0.9


def test_scaling_recovers_the_space_and_predicts_naming(sample):
    population, trials = sample("similarity", 22, 0)
    faces, own = population.faces.index, (population.faces["group"] == "A").to_numpy()
    distances = squareform(7 - similarity_by_pair(population, trials).mean(axis=1))
    space = fit_mds(pd.DataFrame(distances, faces, faces)).coordinates
    true = population.truth("A").filter(like="dimension")
    for members in own, ~own:
        assert np.corrcoef(pdist(space[members]), pdist(true[members]))[0, 1] >= 0.8

    trials = sample("naming", 30, 0)[1].query("phase == 'test'")
    owner = trials.drop_duplicates(["person", "name"]).set_index(["person", "name"])["face"]
    chosen = owner[pd.MultiIndex.from_frame(trials[["person", "response"]])].to_numpy()
    hits = np.diag(fit_gcm(space, pd.crosstab(trials["face"].to_numpy(), chosen)).predicted)
    assert hits[own].mean() - hits[~own].mean() > 0.1


def test_no_effect_favours_neither_group():
    faces, rng, differences = latent_faces(per_cell=5), np.random.default_rng(1), defaultdict(list)
    own = (faces["group"] == "A").to_numpy()
    face, (left, right) = np.tile(np.arange(len(faces)), (4, 1)), np.triu_indices(own.sum(), 1)
    left, right = np.tile(left, (4, 1)), np.tile(right, (4, 1))
    for responder in ["no-effect"] * 300 + ["default"] * 300:
        people = LatentFaces.draw(faces, PARAMETERS, responder, rng).observers(4, "A", rng)
        scores = {
            "hits": people.evidence(face, np.array(True)) > 0,
            "false alarms": people.evidence(face, np.array(False)) > 0,
            "typicality": people.rate(face, "typicality", 4),
            "naming": people.name(face, np.full(face.shape, 9), np.array(True)).diagonal(axis1=1, axis2=2),
        }
        for measure, values in scores.items():
            differences[responder, measure].append(values[:, own].mean() - values[:, ~own].mean())
        within = [people.compare(left + start, right + start, 7).mean() for start in (0, own.sum())]
        differences[responder, "similarity"].append(within[0] - within[1])
    for (responder, measure), values in differences.items():
        assert (ttest_1samp(values, 0).pvalue > 0.005) == (responder == "no-effect"), measure


def test_measured_d_prime_and_criterion_are_the_parameters():
    """Derived: the evidence has unit variance over faces, so z(H) and z(F) are its means."""
    alike = PARAMETERS.people.model_copy(update={"d_prime": 0, "d_prime_by_group": 0, "criterion": 0})
    faces, rng = latent_faces(per_cell=20_000), np.random.default_rng(2)
    population = LatentFaces.draw(faces, PARAMETERS.model_copy(update={"people": alike}), "default", rng)
    people, face = population.observers(2, "A", rng), np.tile(np.arange(len(faces)), (2, 1))
    yes = people.evidence(face, np.array([[True], [False]])) > 0
    for group, relation in ("A", PARAMETERS.own), ("B", PARAMETERS.other):
        hit, false_alarm = norm.ppf(yes[:, faces["group"] == group].mean(axis=1))
        assert hit - false_alarm == pytest.approx(relation.d_prime.mean, abs=0.03)
        assert -(hit + false_alarm) / 2 == pytest.approx(relation.criterion.mean, abs=0.02)


@pytest.mark.parametrize("name", shipped_protocols())
@given(
    st.sampled_from(RESPONDERS), st.sampled_from(["AB", "ABC", "ABCDEFGH"]), st.booleans(), st.integers(0, 99)
)
def test_every_answer_is_one_that_the_screen_offers(name, responder, groups, practice, seed):
    practice = Practice(trials=3, before="", after="") if practice else None
    protocol = protocol_named(name, short=True).model_copy(update={"practice": practice})
    faces, rng = latent_faces(groups, 5), np.random.default_rng(seed)
    rows = plan_for(protocol, faces, seed, groups)
    answers = LatentFaces.draw(faces, PARAMETERS, responder, rng).answer(protocol, rows, "B", rng)
    trials = [step for step in script(protocol, rows, "B", tuple(groups)) if isinstance(step, Trial)]
    asks = [ask for trial in trials for ask in trial.asks or [None]]
    for ask, response, rt in zip(asks, answers.responses, answers.rts, strict=True):
        if rt is None:
            assert response is None
            assert name not in ("naming", "similarity")
        else:
            assert rt > 0
            assert response in [option.response for option in ask.options]
    assert json.loads(json.dumps(answers.truth))["d_prime"].keys() == set(groups)


@given(st.integers(2, 9), st.booleans())
def test_a_rating_keeps_its_place_on_any_scale(points, backwards):
    labels = tuple(map(str, range(points)))
    questions = [Question(id=id, text="", labels=labels, reversed=backwards) for id in ("typicality", "age")]
    protocol = protocol_named("typicality").model_copy(update={"questions": questions})
    faces, rng = latent_faces(per_cell=60), np.random.default_rng(points)
    rows = plan_for(protocol, faces)
    answers = [
        LatentFaces.draw(faces, PARAMETERS, "no-effect", rng).answer(protocol, rows, "A", rng).responses
        for _ in range(30)
    ]
    places = (np.nanmean(np.array(answers, float).reshape(-1, 2), axis=0) - 1) / (points - 1)
    assert places == pytest.approx([PARAMETERS.own.ratings["typicality"].mean, 0.5], abs=0.07)


def recognition_test(responder, **changes):
    protocol = protocol_named("recognition").model_copy(update=changes)
    faces, rng = latent_faces(per_cell=60), np.random.default_rng(3)
    rows = plan_for(protocol, faces)
    answers = LatentFaces.draw(faces, PARAMETERS, responder, rng).answer(protocol, rows, "A", rng)
    return pd.DataFrame(rows).assign(response=answers.responses, rt=answers.rts).query("phase == 'test'")


def test_careless_responders_are_careless_each_in_their_way():
    assert recognition_test("one-key")["response"].nunique() == 1
    assert (recognition_test("too-fast")["rt"] < 0.25).mean() > 0.8
    assert recognition_test("default")["rt"].min() > 0.25
    random = recognition_test("random")
    assert random["response"].nunique() == 6
    assert abs(random["response"].corr(random["studied"])) < 0.15


def test_late_answers_are_lost_only_at_a_fixed_pace():
    hurried = recognition_test("default", duration=1, blank=0.3)
    assert hurried["rt"].max() < 1.2
    assert 0.05 < hurried["response"].isna().mean() < 0.95
    assert recognition_test("default", duration=1, blank=0.3, pace="self")["response"].notna().all()


def test_a_study_s_own_parameters_are_read_and_checked(tmp_path):
    assert load_observer(tmp_path) == PARAMETERS
    text = (SHIPPED / OBSERVER_FILE).read_text()
    (tmp_path / OBSERVER_FILE).write_text(text.replace("mean: 1.44", "mean: 2"))
    assert load_observer(tmp_path).own.d_prime.mean == 2
    for old, new, message in (
        ("old_sd", "oldsd", r"line \d+, recognition.oldsd.*Did you mean 'old_sd'"),
        ("mean: 0.317", "mean: 1.95", "own.ratings.typicality.mean.*less than or equal to 1"),
        ("[0.16, 0.02, 0.69, 0]", "[0, 0, 0, 0]", "set face_sd to 0"),
        ("typicality:     {mean: 0.4,", "age: {mean: 0.4,", "'age' is under only one"),
    ):
        (tmp_path / OBSERVER_FILE).write_text(text.replace(old, new))
        with pytest.raises(FacespaceError, match=message):
            load_observer(tmp_path)


def test_an_unknown_responder_is_named():
    with pytest.raises(FacespaceError, match="Did you mean 'one-key'"):
        LatentFaces.draw(latent_faces(), PARAMETERS, "onekey", np.random.default_rng(0))
