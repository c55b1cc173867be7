"""Signal detection, ROC fits, the mixed model, and the level of the test over people and faces."""

import tempfile
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
import recognition_data
from harness import Result, in_r, peak_megabytes, timed
from matplotlib import rc_context
from scipy.optimize import minimize
from scipy.special import ndtr, ndtri
from support_results import write

from facespace.analysis.dataset import Dataset
from facespace.analysis.models import roc
from facespace.analysis.models.signal_detection import advantage, by_face, by_observer, signal_detection
from facespace.analysis.pipeline import run_stages
from facespace.analysis.recognition import comparisons, individual_differences
from facespace.analysis.recognition.by_face import order_effects
from facespace.analysis.recognition.mixed_model import fit_mixed_model
from facespace.analysis.report.figures import STYLE
from facespace.analysis.stats import basic
from facespace.analysis.stats.contrasts import mean_differences, over_people_and_faces

LME4 = """
suppressMessages(library(lme4)); d <- read.csv(commandArgs(TRUE))
time <- system.time(m <- glmer(said_old ~ old * own + (1 + old + old:own || participant) + (1 + old || face),
    d, binomial("probit"), control = glmerControl(optimizer = "bobyqa", calc.derivs = FALSE)))
cat(time[1] + time[2], coef(summary(m))["old:own", 1:2])
"""


def measure(rng):
    yield from roc_fits(rng)
    yield from stages(rng)
    yield from mixed_model(rng, 35, {"gpboost": gpboost, "lme4::glmer": lme4})
    yield from mixed_model(rng, 350, {"gpboost": gpboost})
    yield from levels(rng)


def scipy_roc(old, new):
    """The usual way: L-BFGS-B, one person at a time. Gives the log likelihood reached."""

    def cost(x):
        criteria = np.cumsum([x[2], *np.exp(x[3:])])
        chances = np.diff(ndtr([(criteria + x[0]) / np.exp(x[1]), criteria]), prepend=0, append=1)
        return -np.sum([old, new] * np.log(chances.clip(1e-15)))

    z = ndtri(np.cumsum(new + 0.5)[:-1] / np.sum(new + 0.5))
    return -minimize(cost, [1, 0, z[0], *np.log(np.diff(z))], method="L-BFGS-B").fun


def roc_fits(rng):
    edges = np.array([-np.inf, -1.5, -1, -0.5, 0, 0.6, np.inf])
    for people, wanted in ((35, 2), (1000, 50)):
        mu, sigma = rng.normal(1.2, 0.4, (people, 1)), rng.lognormal(0.2, 0.15, (people, 1))
        old = rng.multinomial(60, np.diff(ndtr((edges + mu) / sigma)))
        new = rng.multinomial(60, np.diff(ndtr(edges)), people)
        seconds, fits = timed(lambda old=old, new=new: roc.fit_roc(old, new))
        peer, reached = timed(lambda old=old, new=new: list(map(scipy_roc, old, new)), 1)
        behind = (reached - fits["log_likelihood"]).max()
        yield Result(
            "fit_roc",
            f"{people} people",
            seconds,
            peak_megabytes(lambda old=old, new=new: roc.fit_roc(old, new)),
            f"{fits['converged'].sum()} converged; the peer's log likelihood is at most {behind:.0e} higher",
            "SciPy L-BFGS-B loop",
            peer,
            f"{wanted} x",
            bool(peer >= wanted * seconds and behind < 1e-6),
        )


def both_groups(rng, scale):
    first = recognition_data.trials(rng, 26 * scale, advantage=0.6)
    second = recognition_data.trials(rng, 9 * scale, group="B", other="A", advantage=0.7)
    return pd.concat([first, second], ignore_index=True)


def works(rng, scale):
    trials = both_groups(rng, scale)
    compared, _ = comparisons.compare(trials)
    first, (old, new) = compared[0], roc.rating_counts(trials)
    answers = comparisons.answer_grid(trials.assign(own_group="A"), "A")
    counts = rng.integers(0, 60, (4, 70 * scale))
    x, y = rng.normal(size=(2, 35 * scale))
    asked = first.advantages.rename("response").reset_index().assign(item="contact_now_B")
    return {
        "signal_detection": lambda: signal_detection(*counts),
        "d' by observer": lambda: by_observer(trials),
        "d' by face": lambda: by_face(trials),
        "d' advantage over people and faces": lambda: (
            over_people_and_faces(advantage("d_prime", answers.said_old, answers.studied, answers.own)).p
        ),
        "mean difference over people and faces": lambda: (
            over_people_and_faces(mean_differences(answers.said_old, answers.own)).p
        ),
        "paired t, independent t and r": lambda: [
            test(x, y).row() for test in (basic.paired_t, basic.independent_t, basic.correlation)
        ],
        "Cronbach's alpha": lambda: basic.cronbach_alpha(answers.said_old.T),
        "own against other, and the interaction": lambda: [
            pair.leading.p for pair in comparisons.interactions(comparisons.compare(trials)[0])
        ],
        "rating counts": lambda: roc.rating_counts(trials),
        "observed area and accuracy by confidence": lambda: (
            roc.trapezoid_area(old, new),
            roc.accuracy_by_confidence(old, new),
        ),
        "split-half reliability": lambda: individual_differences.split_half(first, rng),
        "list and block order": lambda: order_effects(first),
        "contact": lambda: individual_differences.contact(first, asked, "AB"),
    }


def stages(rng):
    for scale in (1, 10):
        for name, work in works(rng, scale).items():
            yield Result(name, f"{35 * scale} people x 240 faces", timed(work, 3)[0], peak_megabytes(work))
    data = Dataset({"recognition": both_groups(rng, 1)})
    with tempfile.TemporaryDirectory() as folder, rc_context(STYLE):
        seconds, _ = timed(lambda: write(run_stages(data, ["recognition"]), Path(folder, "report.html")), 2)
    yield Result("recognition report, libraries loaded", "26 + 9 people", seconds)


def mixed_model(rng, people, peers):
    """A peer gives its seconds, the advantage and its standard error, or nothing if it is not installed."""
    trials = recognition_data.trials(rng, people, advantage=0.6, person_sd=0.4)
    seconds, test = timed(lambda: fit_mixed_model(trials, "A").advantage, 3)
    fit = f"advantage {test.difference:.3f} (SE {test.se:.3f})"
    yield (ours := Result("probit mixed model", f"{people} people x 240 faces", seconds, fit=fit))
    coded = trials.assign(old=trials["studied"] - 0.5, own=(trials["face_group"] == "A") - 0.5)
    for name, peer in peers.items():
        if found := peer(coded):
            met = found[0] >= 2 * seconds and abs(found[1] - test.difference) < 0.03
            fit = f"advantage {found[1]:.3f} (SE {found[2]:.3f})"
            yield replace(ours, fit=fit, peer=name, peer_seconds=found[0], target="2 x", met=met)


def lme4(coded):
    return in_r(LME4, coded.to_csv)


def gpboost(coded):
    """By default its standard errors are noisy, and its search stops short."""
    if not find_spec("gpboost"):
        return None
    from gpboost import GPModel

    old, own = coded["old"].to_numpy(), coded["own"].to_numpy()

    def fit():
        model = GPModel(
            likelihood="bernoulli_probit",
            group_data=np.column_stack([pd.factorize(coded[unit])[0] for unit in ("participant", "face")]),
            group_rand_coef_data=np.column_stack([old, old * own, old]),
            ind_effect_group_rand_coef=[1, 1, 2],
            matrix_inversion_method="cholesky",
            num_parallel_threads=1,
        )
        fixed = np.column_stack([np.ones(len(old)), old, own, old * own])
        model.fit(coded["said_old"].to_numpy(float), fixed, {"m_lbfgs": 20})
        return np.asarray(model.get_coef(std_err=True, format_pandas=False))[:, -1]

    seconds, (estimate, error) = timed(fit, 1)
    return seconds, estimate, error


def levels(rng, studies=4000):
    """With no true effect, and people and faces drawn anew for each study."""
    designs = [(26, 240, 6), (100, 240, 6), (9, 240, 6), (3, 240, 6), (50, 60, 1), (100, 32, 6), (26, 16, 6)]
    for people, faces, lists in designs:
        rejected = []
        for _ in range(studies):
            evidence, studied, own = recognition_data.simulate(rng, people, faces, lists=lists)
            effects = advantage("d_prime", evidence > 0, studied, own)
            tests = over_people_and_faces(effects), basic.paired_t(effects.values)
            rejected.append([test.p < basic.ALPHA for test in tests])
        both, paired = np.mean(rejected, axis=0)
        yield Result(
            "false positives of the test over people and faces",
            f"{people} people x {faces} faces, {lists} list(s)",
            fit=f"{both:.1%} of {studies} studies; the paired t, {paired:.1%}",
            target="at most 6.5%",
            met=bool(both <= 0.065),
        )
