"""The 1994 study's analyses: the autoassociator, varimax, PCA, its bootstrap, and canonical correlation."""

import numpy as np
import pandas as pd
from harness import Result, in_r, peak_megabytes, timed
from scipy.optimize import linear_sum_assignment

from facespace.analysis.models.autoassociator import Autoassociator
from facespace.analysis.models.canonical import canonical_correlation
from facespace.analysis.models.pca import principal_components, resample_loadings, varimax
from facespace.analysis.published import otoole1994 as paper

PIXELS = 151 * 225
NOVEL = 80  # as many as the paper's histories each recalled


def measure(rng):
    yield from _network(rng)
    for scale in (1, 10):
        yield _varimax(rng, 8 * scale)
        yield from _tables(rng, 80 * scale)
    yield _coverage(rng)


def _faces(rng, count):
    """8-bit images with a face-like spectrum: one large eigenvalue, and then a power law."""
    weights = rng.normal(size=(count, 100)) / np.arange(1, 101)
    images = weights @ rng.normal(0, 25, (100, PIXELS)) + rng.normal(128, 4, (count, PIXELS))
    return images.clip(0, 255).astype(np.uint8)


def _by_svd(learned, novel):
    learned, novel = (faces / np.linalg.norm(faces, axis=1, keepdims=True) for faces in (learned, novel))
    # Faces as columns is the faster way round for LAPACK.
    return (novel @ np.linalg.svd(learned.T, full_matrices=False)[0]) ** 2


def _network(rng):
    per_value = []
    for count, target, repeats in ((85, 4, 7), (850, 3, 1)):
        learned, novel = np.split(_faces(rng, count + NOVEL), [count])

        def ours(learned=learned, novel=novel):
            return Autoassociator(learned).cosine(novel)

        seconds, cosines = timed(ours, max(repeats, 2))
        peer, squares = timed(lambda learned=learned, novel=novel: _by_svd(learned, novel), repeats)
        later = Autoassociator(learned).cosine(novel, (20, 55))
        gaps = cosines - np.sqrt(squares.sum(axis=1)), later - np.sqrt(squares[:, 19:55].sum(axis=1))
        gap, megabytes = np.abs(gaps).max(), peak_megabytes(ours)
        per_value.append(megabytes * 2**20 / learned.size)
        size = f"{count} learned and {NOVEL} novel faces of {PIXELS:,} pixels"
        met = bool(peer / seconds >= target and gap < 1e-9)
        fit = f"cosines differ by {gap:.0e}"
        yield Result(
            "Autoassociator: learn and recall",
            size,
            seconds,
            megabytes,
            fit,
            "numpy.linalg.svd",
            peer,
            f"{target} x",
            met,
        )
    fit = "{:.1f} and {:.1f} bytes a pixel of each learned face".format(*per_value)
    linear = per_value[1] < 1.5 * per_value[0]
    yield Result("Autoassociator: memory", "85 and 850 faces", fit=fit, target="linear", met=linear)


def _in_r(values, call, summary, repeats=200):
    """R's CPU seconds for `call` on the matrix x, and `summary` of its result; None for both without R."""
    script = (
        f"x <- as.matrix(read.table('input'))\nwork <- function() {call}\nresult <- work()\n"
        f"seconds <- min(replicate(3, sum(system.time(for (i in 1:{repeats}) work())[1:2])))\n"
        f"cat(sprintf('%.12g', c(seconds / {repeats}, {summary})))\n"
    )
    return in_r(script, lambda file: np.savetxt(file, values)) or (None, None)


def _beside_r(work, size, ours, figure, name, peer, values, call, summary, repeats=200):
    seconds, result = timed(ours, 20)
    peer_seconds, theirs = _in_r(values, call, summary, repeats)
    found = Result(work, size, seconds, peak_megabytes(ours), f"{name} {figure(result):.8f}")
    if peer_seconds:
        found.fit += f"; R {theirs:.8f}"
        found.peer, found.peer_seconds = peer, peer_seconds
        if seconds > 0.005:  # nobody waits for less
            found.target, found.met = "2 x", peer_seconds / seconds >= 2
    return found


def _criterion(loadings):
    squares = np.asarray(loadings) ** 2
    return (squares / squares.sum(axis=1, keepdims=True)).var(axis=0, ddof=1).sum()


_R_CRITERION = "sum(apply(result^2 / rowSums(result^2), 2, var))"
_R_COMPONENTS = (
    "{{e <- eigen(cor({rows}), TRUE); l <- e$vectors[, 1:4] %*% diag(sqrt(e$values[1:4])); "
    "unclass(varimax(l, eps = 1e-10)$loadings)}}"
)


def _varimax(rng, variables):
    loadings = np.resize(paper.LOADINGS[0], (variables, 4)) + rng.normal(0, 0.1, (variables, 4))
    loadings = loadings @ np.linalg.svd(loadings)[2].T
    call = "unclass(varimax(x, eps = 1e-10)$loadings)"
    return _beside_r(
        "varimax",
        f"{variables} x 4",
        lambda: varimax(loadings),
        _criterion,
        "criterion",
        "R stats::varimax",
        loadings,
        call,
        _R_CRITERION,
    )


def _sample(rng, faces, variables=8):
    """Faces whose correlations are those that the paper's Table 5A implies."""
    loadings = np.resize(paper.LOADINGS[0], (variables, 4))
    correlations = loadings @ loadings.T
    np.fill_diagonal(correlations, 1)
    return pd.DataFrame(rng.multivariate_normal(np.zeros(variables), correlations, faces))


def _tables(rng, faces):
    table, size = _sample(rng, faces), f"{faces} faces x 8"
    yield _beside_r(
        "principal_components",
        size,
        lambda: principal_components(table, keep=4),
        lambda result: _criterion(result.loadings),
        "criterion",
        "R eigen and varimax, without scores",
        table,
        _R_COMPONENTS.format(rows="x"),
        _R_CRITERION,
    )
    loadings = principal_components(table, keep=4).loadings
    one = _R_COMPONENTS.format(rows="x[sample(nrow(x), replace = TRUE), ]")
    call = f"{{set.seed(1); replicate(1000, {one})}}"
    summary = f"mean(apply(result, 3, function(result) {_R_CRITERION}))"
    yield _beside_r(
        "resample_loadings",
        f"{size}, 1,000 resamples",
        lambda: resample_loadings(table, loadings, 1000, rng),
        lambda stack: np.mean([*map(_criterion, stack)]),
        "mean criterion",
        "an R loop, unaligned, on other resamples",
        table,
        call,
        summary,
        1,
    )
    values = _sample(rng, faces, 9).to_numpy()
    call = "{r <- cancor(x[, 1:4], x[, 5:9])$cor; anova(lm(x[, 1:4] ~ x[, 5:9]), test = 'Wilks'); r}"
    yield _beside_r(
        "canonical_correlation",
        f"{faces} faces, 4 and 5 variables",
        lambda: canonical_correlation(values[:, :4], values[:, 4:]),
        lambda result: result.correlations[1],
        "r",
        "R cancor and anova.mlm",
        values,
        call,
        "result[1]",
        50,
    )


def _coverage(rng, studies=300):
    """How often the 95% interval of a loading holds the population's loading."""
    truth, covered = principal_components(_sample(rng, 500_000), keep=4).loadings.to_numpy(), []
    for _ in range(studies):
        table = _sample(rng, 120)
        loadings = principal_components(table, keep=4).loadings
        match = truth.T @ loadings.to_numpy()
        rows, columns = linear_sum_assignment(-abs(match))
        loadings = loadings.iloc[:, columns] * np.sign(match[rows, columns])
        low, high = np.quantile(resample_loadings(table, loadings, 1000, rng), [0.025, 0.975], axis=0)
        covered.append((low <= truth) & (truth <= high))
    mean, worst = np.mean(covered), np.mean(covered, axis=0).min()
    fit = f"{mean:.1%} of intervals cover; {worst:.1%} for the worst loading"
    size = f"{studies} studies of 120 faces"
    return Result(
        "bootstrap intervals on loadings", size, fit=fit, target="93-97%", met=bool(0.93 <= mean <= 0.97)
    )
