import re
import shutil
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pytest
from distributed import LocalCluster
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from support_power import design_of
from typer.testing import CliRunner

from facespace.analysis.models.signal_detection import by_observer
from facespace.analysis.power.pilot_effect import pilot_effect
from facespace.analysis.power.summary import Power
from facespace.analysis.recognition.comparisons import compare
from facespace.analysis.screening.load import load_batch
from facespace.analysis.stats.basic import wilson_interval
from facespace.cli import app
from facespace.common.errors import FacespaceError
from facespace.common.parallel import workers
from facespace.experiments.session.prepare import Setup
from facespace.experiments.simulation.power import simulate_outcomes, simulate_power
from facespace.experiments.simulation.sessions import Simulator
from facespace.protocols.shipped_protocols import SHIPPED, protocol_text, shipped_protocol, shipped_protocols
from facespace.protocols.simulation_parameters import load_observer
from facespace.protocols.study import Study
from facespace.protocols.tasks.base import Practice
from facespace.stimuli.synthetic.generate import generate_sets

PARAMETERS = load_observer()
FACES = {"recognition": 8, "similarity": 21, "naming": 21}  # as in the study below


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """The shipped protocols, but with 8 faces a cell."""
    root = tmp_path_factory.mktemp("study")
    shutil.copy(SHIPPED / "study.yaml", root)
    (root / "protocols").mkdir()
    for name in shipped_protocols():
        text = protocol_text(name).replace("_cell: 60", "_cell: 8")
        (root / "protocols" / f"{name}.yaml").write_text(text, encoding="utf-8")
    generate_sets(root / "stimuli", ("A", "B"), 1, per_group=64)
    return Study.open(root)


def simulated(study, name, people):
    """Sessions through the runner and on to disk, then read back as `analyze` reads them."""
    shutil.rmtree(study.data, ignore_errors=True)
    list(Simulator(study).run(Setup.load(study, name), {"A": people}))
    return load_batch([], study).dataset()


def local_cluster(count):
    quiet = {"dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    return LocalCluster(
        n_workers=count, threads_per_worker=1, processes=False, protocol="tcp", host="127.0.0.1", **quiet
    )


def test_with_no_effect_the_test_holds_its_level_where_the_paired_t_does_not():
    design, tests = design_of(shipped_protocol("recognition"), [26, 100])
    null = simulate_outcomes(design, tests, PARAMETERS.without_effect(), 2000, np.random.default_rng(1))[:, 0]
    paired, both = (null[..., 1::2] < 0.05).mean(axis=0).T
    assert (both <= 0.065).all()
    assert (both > 0.025).all()
    assert (paired > 0.1).all()


def test_where_faces_do_not_vary_the_paired_t_has_the_power_of_the_noncentral_t():
    def alike(relation, d_prime):
        changes = {"d_prime": {"face_sd": 0, "mean": d_prime}, "criterion": {"face_sd": 0}}
        return relation.model_copy(
            update={name: getattr(relation, name).model_copy(update=new) for name, new in changes.items()}
        )

    parameters = PARAMETERS.model_copy(
        update={"own": alike(PARAMETERS.own, 1.2), "other": alike(PARAMETERS.own, 0.85)}
    )
    protocol, rng = shipped_protocol("recognition"), np.random.default_rng(2)
    found = simulate_outcomes(*design_of(protocol, [12]), parameters, 1000, rng)[:, 0, 0]
    # Derived: each group's knack, plus the delta method's variance of z for 60 trials in each of 4 cells.
    z = np.array([1.2, -1.2, 0.85, -0.85]) / 2 - PARAMETERS.own.criterion.mean
    noise = (stats.norm.cdf(z) * stats.norm.sf(z) / stats.norm.pdf(z) ** 2 / 60).sum()
    sd = np.sqrt(2 * PARAMETERS.people.d_prime_by_group**2 + noise)
    expected = stats.nct.sf(stats.t.isf(0.025, 11), 11, 0.35 / sd * np.sqrt(12))
    assert (found[:, 1] < 0.05).mean() == pytest.approx(expected, abs=0.04)


def test_power_agrees_with_simulating_and_analysing_in_full(study):
    full = []
    for seed in range(25):  # a study's seed picks its faces, and fixes the truth about them
        data = simulated(
            replace(study, settings=study.settings.model_copy(update={"seed": seed})), "recognition", 8
        )
        (comparison,), _ = compare(data.task("recognition"))
        paired = comparison.contrasts["d_prime"][-1].test
        full.append([paired.difference, paired.p, comparison.leading.test.difference])
    design, tests = design_of(study.protocol("recognition"), [8])
    quick = simulate_outcomes(design, tests, PARAMETERS, 1000, np.random.default_rng(3))[:, 0, 0]
    assert (stats.ks_2samp(np.array(full), quick[:, :3]).pvalue > 0.01).all()


@pytest.mark.parametrize(("name", "effect"), [("recognition", 0.4), ("similarity", 0.5), ("naming", 0.1)])
def test_the_effect_asked_for_is_the_one_simulated(study, name, effect):
    row = simulate_power(study, name, [8], [FACES[name]], effect, replicates=300).table.iloc[0]
    assert row["effect"] == pytest.approx(effect, rel=0.15)
    assert row["false_positives"] < 0.08 < row["power"]


@pytest.mark.parametrize("name", FACES)
def test_a_pilot_gives_the_effect(study, name):
    data = simulated(study, name, 6)
    trials = data.task(name)
    if name == "similarity":
        within = (
            trials[trials["left_group"] == trials["right_group"]].groupby("left_group")["response"].mean()
        )
        assert pilot_effect(data, name, -1).test.difference == pytest.approx(within["B"] - within["A"])
    if name == "naming":
        hits = trials[trials["phase"] == "test"].groupby("face_group")["correct"].mean()
        assert pilot_effect(data, name).test.difference == pytest.approx(hits["A"] - hits["B"])
    if name == "recognition":
        d_prime = by_observer(trials).groupby("face_group")["d_prime"].mean()
        assert pilot_effect(data, name).test.difference == pytest.approx(d_prime["A"] - d_prime["B"])
        run = partial(simulate_power, study, name, [8], [8], replicates=20)
        power = run(pilot_data=[study.data])
        assert power.table.equals(run(effect=power.pilot.test.difference).table)
    assert pilot_effect(data, name).sample == "6 simulated A observers, A faces against B"


@pytest.mark.parametrize("name", FACES)
@given(st.integers(2, 4), st.sampled_from([(), ("Male",), ("female", "male")]), st.booleans())
def test_any_design_can_be_replicated(study, name, groups, sexes, practice):
    changes = {"sexes": sexes, "practice": Practice(trials=4, before="", after="") if practice else None}
    protocol = study.protocol(name).model_copy(update=changes)
    settings = study.settings.model_copy(update={"face_groups": tuple("ABCD"[:groups])})
    design, tests = design_of(protocol, [2, 3], settings=settings)
    assert len(design.faces) == groups * (8 * max(len(sexes), 1) if name == "recognition" else 22)
    assert np.isfinite(simulate_outcomes(design, tests, PARAMETERS, 2, np.random.default_rng(0))).all()


def test_shared_pairs_are_rated_once_a_round(study):
    protocol = study.protocol("similarity").model_copy(update={"share_among": 3})
    assert (design_of(protocol, [6])[0].asked.sum(axis=0) == 2).all()


def test_a_cluster_gives_the_numbers_of_one_process(study):
    here = simulate_power(study, "naming", [4, 8], [5], replicates=60).table
    with local_cluster(2) as cluster, workers(cluster.scheduler_address):
        there = simulate_power(study, "naming", [4, 8], [5], replicates=60).table
        assert cluster.scheduler.n_tasks == 2
    pd.testing.assert_frame_equal(here, there, check_exact=True)
    assert not here.equals(simulate_power(study, "naming", [4, 8], [5], replicates=60, seed=5).table)


def test_a_cluster_without_workers_is_refused():
    with (
        local_cluster(0) as cluster,
        pytest.raises(FacespaceError, match="has no workers"),
        workers(cluster.scheduler_address),
    ):
        pass


@given(st.integers(1, 2000), st.floats(0, 1))
def test_monte_carlo_intervals_are_scipy_s(n, share):
    count = round(n * share)
    expected = stats.binomtest(count, n).proportion_ci(method="wilson")
    assert wilson_interval(count / n, n) == pytest.approx(tuple(expected), abs=1e-9)


def test_the_smallest_design_is_the_cheapest_that_is_both_powerful_and_valid():
    table = pd.DataFrame(
        [[8, 1, 0.9, 0.2], [8, 2, 0.7, 0.05], [8, 4, 0.95, 0.05], [16, 3, 0.8, 0.06]],
        columns=["participants", "lab_hours", "power", "false_positives"],
    ).assign(test="a", faces_per_cell=[2, 4, 8, 4])
    power = Power("", "faces_per_cell", {}, table, replicates=1000, target=0.8, seed=0)
    assert power.smallest()["lab_hours"].item() == 3
    assert replace(power, target=0.99).smallest().empty
    assert replace(power, shortages={4: "too few"}).smallest(with_own_faces=True)["lab_hours"].item() == 4
    harder = table.assign(test="b", power=[0.9, 0.9, 0.9, 0.5])
    assert replace(power, table=pd.concat([table, harder])).smallest()["lab_hours"].tolist() == [4, 4]


def test_the_command_writes_a_page_and_names_the_smallest_design(study):
    options = ["--participants", "4,24", "--faces", "4", "--faces", "60", "--replicates", "100"]
    result = CliRunner().invoke(app, ["power", "recognition", *options, "--study", str(study.root)])
    assert "has 24 participants and 240 faces (faces_per_cell: 60)" in " ".join(result.output.split())
    assert re.search(
        "too small for that design, which needs 60 faces.* has 32 ", " ".join(result.output.split())
    )
    folder = study.results / "power" / "recognition"
    assert "The smallest design with 80% power" in (folder / "report.html").read_text(encoding="utf-8")
    table = pd.read_csv(folder / "tables" / "power.csv").set_index(["participants", "faces"])
    # From the protocol: 120 faces at 8 s, a 5-minute break, and 240 at 10 s.
    assert table["lab_hours"][24, 240] == pytest.approx(24 * (960 + 300 + 2400) / 3600, rel=0.02)


def test_a_face_set_that_is_large_enough_is_not_called_small(study):
    power = simulate_power(study, "recognition", [4], [8, 32, 34], replicates=10)
    assert list(power.shortages) == [34]  # the set has 32 faces in each cell
    assert not power.cautions


def test_the_crossover_needs_both_groups_and_the_interaction_does_not(study):
    tests = ["own_group_advantage", "crossover", "group_interaction"]
    table = simulate_power(study, "recognition", [16], [24], tests=tests, replicates=400).table.set_index(
        "test"
    )
    one, both, interaction = table["power"]
    assert both < one < interaction
    assert table["false_positives"]["crossover"] < 0.02
    assert table["lab_hours"].tolist() == pytest.approx(32 * table["session_minutes"].to_numpy() / 60)


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("typicality", {}, "rating protocol"),
        ("recognition", {"participants": [1]}, "--participants 1 is too few"),
        ("recognition", {"faces": [7]}, "--faces 7 will not do.*even"),
        ("recognition", {"tests": ["crosover"]}, "Did you mean 'crossover'"),
        ("similarity", {"faces": [2]}, "faces_per_group must be 3 or more"),
        ("similarity", {"faces": [5000]}, "too many to simulate"),
        ("naming", {"effect": 20}, "out of reach"),
        ("naming", {"effect": -0.1}, "needs one above 0"),
        ("naming", {"effect": 0.1, "pilot_data": ["data"]}, "Keep one"),
    ],
)
def test_mistakes_are_named(study, name, options, message):
    with pytest.raises(FacespaceError, match=message):
        simulate_power(study, name, **options)
