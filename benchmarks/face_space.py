"""MDS, the GCM and INDSCAL beside their peers, and the false positives of the 2004 tests."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from harness import Result, in_r, peak_megabytes, timed
from scipy.optimize import least_squares
from scipy.spatial.distance import pdist, squareform
from study_2004 import draw_population, null_p_values, quick_study, study
from support_results import write

from facespace.analysis.face_space.confusions import naming_advantages
from facespace.analysis.face_space.gcm_fits import model_naming, predicted_contrasts, resample_model
from facespace.analysis.face_space.pairs import density_difference
from facespace.analysis.face_space.scaling import derive_space, distance_contrasts, resample_spaces
from facespace.analysis.models.gcm import fit_gcm
from facespace.analysis.models.indscal import fit_indscal
from facespace.analysis.models.mds import fit_mds
from facespace.analysis.pipeline import run_stages
from facespace.protocols.analysis_options import FaceSpaceOptions

STUDIES = 500
ONE_START = FaceSpaceOptions(starts=1)

# Both begin from classical scaling. By default monoMDS stops well short of our stress, so it is held tight.
MONOMDS = """
suppressMessages(library(vegan))
given <- commandArgs(TRUE); faces <- as.integer(given[2])
values <- matrix(scan(given[1], quiet = TRUE), faces * (faces - 1) / 2)
problems <- lapply(seq_len(ncol(values)), function(i) structure(values[, i], Size = faces, class = "dist"))
fit <- function(d) monoMDS(d, cmdscale(d, 6), k = 6, maxit = 5000, sratmax = 1 - 1e-8, sfgrmin = 1e-9)$stress
times <- c()
for (turn in seq_len(as.integer(given[3]))) times <- c(times, system.time(stress <- sapply(problems, fit))[1])
cat(min(times) / length(problems), mean(stress))
"""


def monomds(problems, faces, repeats):
    """Seconds for each problem and the mean stress, or None without R and vegan."""
    return in_r(MONOMDS, lambda file: np.savetxt(file, problems), faces, repeats)


def draw(rng, faces, raters=22, namers=30, responder="default"):
    return quick_study(draw_population(rng, faces // 2, responder=responder), rng, raters, namers)


def mds(rng, faces, problems, repeats, target):
    values = [7 - draw(rng, faces, namers=1)[0].mean() for _ in range(problems)]
    fits = [partial(fit_mds, squareform(each), starts=1) for each in values]
    seconds, stress = timed(lambda: np.mean([fit().stress for fit in fits]), repeats)
    result = Result("fit_mds, one start", f"{faces} faces", seconds / problems, peak_megabytes(fits[0]))
    result.fit, result.target = f"stress {stress:.6f}", f"{target} x"
    if peer := monomds(values, faces, repeats):
        result.peer, result.peer_seconds = "vegan::monoMDS", peer[0]
        result.fit += f"; peer {peer[1]:.6f}"
        result.met = bool(peer[0] >= target * result.seconds and stress <= peer[1] + 1e-5)
    return result


def scipy_gcm(points, observed):
    """The peer gets our form of the model, v = c^2 w, and a start near the answer."""
    gaps = (points[:, None] - points) ** 2

    def errors(v):
        similarity = np.exp(-np.sqrt(gaps @ v))
        return (similarity / similarity.sum(axis=1, keepdims=True) - observed).ravel()

    return 2 * least_squares(errors, np.full(points.shape[1], 2.0), bounds=(0, np.inf)).cost


def gcm(rng, faces, problems, repeats, target):
    studies = [draw(rng, faces) for _ in range(problems)]
    given = [
        (derive_space(rated, ONE_START).fit.coordinates.to_numpy(), named.mean()) for rated, named in studies
    ]
    seconds, sse = timed(lambda: np.mean([fit_gcm(*each).sse for each in given]), repeats)
    peer_seconds, peer_sse = timed(lambda: np.mean([scipy_gcm(*each) for each in given]), repeats)
    return Result(
        "fit_gcm",
        f"{faces} faces",
        seconds / problems,
        peak_megabytes(lambda: fit_gcm(*given[0])),
        f"SSE {sse:.7f}; peer {peer_sse:.7f}",
        "scipy least_squares",
        peer_seconds / problems,
        f"{target} x",
        bool(peer_seconds >= target * seconds and sse <= peer_sse + 1e-7),
    )


def others(rng, times):
    raters, namers = 22 * times, 30 * times
    ratings, confusions = draw(rng, 44, raters, namers)
    own, size = (ratings.groups == "A").to_numpy(), f"{raters} raters, {namers} identifiers"
    indscal = partial(fit_indscal, -ratings.values, 6)
    seconds, fit = timed(indscal, 1)
    result = Result("fit_indscal", f"{raters} x 44 x 44", seconds, peak_megabytes(indscal))
    result.fit = f"mean r2 {fit.r2.mean():.3f}" + ("" if fit.converged else ", not converged")
    if times == 1:
        result.target, result.met = "1 s", seconds < 1
    yield result
    for work in (
        partial(density_difference, ratings.values, own, ~own),
        partial(naming_advantages, confusions.counts, own, ~own),
    ):
        yield Result(work.func.__name__, size, timed(work)[0], peak_megabytes(work))
    data = study(rng.integers(2**32), raters=raters, namers=namers, resamples=200)
    with tempfile.TemporaryDirectory() as folder:
        seconds, _ = timed(
            lambda: write(run_stages(data, ["similarity", "naming"]), Path(folder) / "report.html"), 1
        )
    yield Result("the 2004 sections, saved, with 200 resamples", size, seconds)


def modelled_p_values(rng):
    """The tests that go through MDS and the GCM, with few resamples so that 500 studies are quick."""
    ratings, confusions = draw(rng, 44, responder="no-effect")
    space = derive_space(ratings, ONE_START)
    spaces, model = resample_spaces(space, 8, rng), model_naming(space, confusions, "sse")
    distance, distance_by_faces, *_ = distance_contrasts(space, spaces, "A", "B")[0]
    predicted = predicted_contrasts(model, resample_model(model, space, spaces, rng), "A", "B")[0]
    return {
        "distance": distance.test.p,
        "predicted hits": predicted.test.p,
        "distance over faces": distance_by_faces.test.p,
    }


def false_positives(one_study, size):
    rejected = (pd.DataFrame(one_study() for _ in range(STUDIES)) < 0.05).mean()
    leading = rejected[~rejected.index.str.contains(" over ")]
    rates = ", ".join(f"{name} {rate:.1%}" for name, rate in rejected.items())
    work = f"2004 tests: rejections in {STUDIES} studies with no effect"
    return Result(work, size, fit=rates, target="8% for tests over both", met=bool(leading.max() <= 0.08))


def recovery(rng):
    correlations = []
    for _ in range(50):
        population = draw_population(rng)
        found = derive_space(quick_study(population, rng, 22, 1)[0], ONE_START).fit.coordinates
        truth = population.truth("A").filter(like="dimension")
        halves = slice(22), slice(22, None)
        correlations.append([np.corrcoef(pdist(truth[half]), pdist(found[half]))[0, 1] for half in halves])
    own, other = np.mean(correlations, axis=0)
    work, fit = (
        "MDS: true distances within groups, 50 simulated studies",
        f"r {own:.3f} own, {other:.3f} other",
    )
    return Result(work, "22 raters", fit=fit, target="r .8", met=bool(min(own, other) >= 0.8))


def measure(rng):
    yield mds(rng, 44, problems=100, repeats=2, target=2)
    yield mds(rng, 440, problems=2, repeats=1, target=3)
    yield gcm(rng, 44, problems=20, repeats=5, target=2)
    yield gcm(rng, 440, problems=5, repeats=2, target=5)
    yield from others(rng, 1)
    yield from others(rng, 10)
    yield recovery(rng)
    yield false_positives(partial(null_p_values, rng, 22, 30), "22 raters, 30 identifiers")
    yield false_positives(partial(null_p_values, rng, 100, 100), "100 raters, 100 identifiers")
    yield false_positives(partial(modelled_p_values, rng), "22 raters, 30 identifiers")
