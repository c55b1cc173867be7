"""The GCM as the 2004 paper fitted it, and how far to trust it: a baseline, held-out people, resamples."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from ...common.errors import CannotAnalyseError, listing
from ...common.parallel import repeat
from ..models.gcm import GCMFit, Loss, fit_gcm, solve_gcm
from ..stats.basic import Estimate, squared_correlation
from ..stats.contrasts import Contrast, over_faces, over_resamples
from .confusions import MEASURES, Confusions, naming_advantages, rates_by_face
from .pairs import face_groups
from .scaling import FaceSpace

SPLITS = 20
SHUFFLES = 999


@dataclass(frozen=True, eq=False)
class Modelling:
    """Fits to the faces that were both rated and named."""

    confusions: Confusions
    coordinates: pd.DataFrame
    loss: Loss
    overall: GCMFit
    by_group: dict[str, GCMFit]  # each group's rows alone, with all columns

    @property
    def fits(self) -> list[GCMFit]:
        return [self.overall, *self.by_group.values()]


@dataclass(frozen=True, eq=False)
class Resampled:
    """Arrays have a row for each resample. Fits that did not converge are NaN."""

    parameters: np.ndarray  # x `Modelling.fits` x (c, weights...)
    hit_rates: np.ndarray  # x faces, as the overall fit predicts them
    people: int  # the raters or the identifiers, whichever are fewer


def model_naming(space: FaceSpace, confusions: Confusions, loss: Loss) -> Modelling:
    """Fit all faces, then each group's, as in Table 2 of Byatt and Rhodes (2004)."""
    rated, named = space.ratings.groups, confusions.groups
    # This refuses a face whose group differs between the tasks.
    face_groups(pd.concat([rated, named]).reset_index(), ("face", "group"))
    kept = named.index.isin(rated.index)
    if not np.broadcast_to(confusions.offered, (len(kept), len(kept)))[kept][:, kept].all():
        raise CannotAnalyseError(
            "The GCM needs one set of names, and these sessions learned different sets of faces."
        )
    confusions = Confusions(confusions.people, named.loc[kept], confusions.counts[:, kept][:, :, kept])
    if confusions.counts.any(axis=(0, 2)).sum() < 3:
        raise CannotAnalyseError(
            f"The GCM needs at least 3 faces that were both rated and named. Rated: {listing(rated.index)}. "
            f"Named: {listing(named.index)}. Use the same face IDs in both tasks."
        )
    coordinates = space.fit.coordinates.loc[confusions.groups.index]
    overall = fit_gcm(coordinates, confusions.matrix, loss)
    rows = overall.observed.groupby(confusions.groups)
    by_group = {str(group): fit_gcm(coordinates, observed, loss) for group, observed in rows}
    return Modelling(confusions, coordinates, loss, overall, by_group)


def resample_model(
    model: Modelling, space: FaceSpace, spaces: list[np.ndarray], rng: np.random.Generator
) -> Resampled:
    """Refit to bootstrap samples of identifiers, each in one of the resampled raters' `spaces`."""
    confusions, loss, people = model.confusions, model.loss, len(model.confusions.people)
    places = np.array(spaces)[:, space.ratings.groups.index.isin(confusions.groups.index)] if spaces else []
    subsets = [confusions.groups.index.isin(fit.observed.index) for fit in model.fits]
    shape = len(subsets), 1 + model.coordinates.shape[1]

    def resample(rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        points = places[rng.integers(len(places))]
        observed = confusions.mean(rng.integers(people, size=people))
        parameters, hit_rates = np.full(shape, np.nan), np.full(len(points), np.nan)
        for position, subset in enumerate(subsets):
            if len(shown := np.flatnonzero(subset & observed.any(axis=1))):
                c, weights, predicted, converged = solve_gcm(points, observed[shown], shown, loss)
                parameters[position] = [c, *weights] if converged else np.nan
                if position == 0:
                    hit_rates[shown] = predicted[np.arange(len(shown)), shown]
        return parameters, hit_rates

    done = repeat(resample, len(spaces) if people > 1 else 0, rng, "Resampling identifiers")
    return Resampled(
        np.reshape([parameters for parameters, _ in done], (len(done), *shape)),
        np.reshape([hit_rates for _, hit_rates in done], (len(done), len(confusions.groups))),
        min(people, len(space.ratings.raters)),
    )


def predicted_contrasts(model: Modelling, resampled: Resampled, own: str, other: str) -> list[Contrast]:
    """Predicted hits tested over both, then the paper's tests by faces of each predicted measure."""
    groups, predicted = model.confusions.groups, model.overall.predicted
    ours, theirs = ((groups == group).to_numpy() for group in (own, other))
    rates = rates_by_face(predicted)
    by_faces = [over_faces(name, other, rates[name][ours], rates[name][theirs]) for name in MEASURES]
    pooled = naming_advantages([predicted.reindex(groups.index, fill_value=0)], ours, theirs)["hit_rate"]
    hits = pd.DataFrame(resampled.hit_rates)
    differences = (hits.loc[:, ours].mean(axis=1) - hits.loc[:, theirs].mean(axis=1)).dropna()
    return [
        over_resamples(by_faces[0], pooled, differences, resampled.people, min(ours.sum(), theirs.sum())),
        *by_faces,
    ]


def errors_follow_distance(model: Modelling, rng: np.random.Generator) -> Estimate:
    """The correlation of errors with nearness in the space, beyond what the faces' groups explain.

    Nothing is fitted. Its p is Mantel's (1967), one-sided, with faces shuffled within their groups.
    """
    observed, groups = model.confusions.mean(), model.confusions.groups.to_numpy()
    points, wrong = model.coordinates.to_numpy(), ~np.eye(len(groups), dtype=bool)
    errors = (observed - group_baseline(observed, groups)) * wrong * observed.any(axis=1, keepdims=True)
    nearness = -cdist(points, points)
    nearness = (nearness - group_baseline(nearness, groups)) * wrong
    if (size := np.linalg.norm(errors) * np.linalg.norm(nearness)) < 1e-12:
        return Estimate(0, p=1)
    codes = np.unique(groups, return_inverse=True)[1]
    orders = np.empty((SHUFFLES, len(codes)), int)
    orders[:, codes.argsort()] = (codes + rng.random(orders.shape)).argsort()
    found = np.vdot(errors, nearness)
    shuffled = np.array([np.vdot(errors, nearness[order][:, order]) for order in orders])
    return Estimate(float(found / size), p=(1 + np.count_nonzero(shuffled >= found - 1e-12)) / (1 + SHUFFLES))


def group_baseline(observed: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """The best prediction from groups alone: a hit rate for each, and an error rate for each pair of them.

    >>> group_baseline(np.array([[0.8, 0.2], [0.4, 0.6]]), np.array(["a", "a"])).round(2).tolist()
    [[0.7, 0.3], [0.3, 0.7]]
    """
    names, group = np.unique(groups, return_inverse=True)
    kind = 2 * (group[:, None] * len(names) + group) + np.eye(len(group), dtype=int)
    shown, kinds = observed.any(axis=1), kind.max() + 1
    sums, cells = (np.bincount(kind[shown].ravel(), by, kinds) for by in (observed[shown].ravel(), None))
    return (sums / np.maximum(cells, 1))[kind]


def fit_checks(model: Modelling, rng: np.random.Generator) -> pd.DataFrame:
    """r2 of the GCM and of `group_baseline`, for all cells, the errors alone and the hits alone.

    Held-out values are means over random halves: fitted to one half of the people, tested on the other.
    The noise ceiling is the correlation between the halves, which is the r2 that the true probabilities
    would reach on a half (Spearman, 1904).
    """
    confusions, points = model.confusions, model.coordinates.to_numpy()
    groups, same = confusions.groups.to_numpy(), np.eye(len(points), dtype=bool)
    kinds = {"all": same | ~same, "errors (off the diagonal)": ~same, "hits (the diagonal)": same}

    def scores(fitted: np.ndarray, tested: np.ndarray) -> list[list[float]]:
        shown = np.flatnonzero(fitted.any(axis=1))
        gcm = np.zeros(fitted.shape)
        gcm[shown] = solve_gcm(points, fitted[shown], shown, model.loss)[2]
        baseline = group_baseline(fitted, groups)
        answered = np.any(fitted, 1, keepdims=True) & np.any(tested, 1, keepdims=True)
        return [
            [
                squared_correlation(gcm[cells], tested[cells]),
                squared_correlation(baseline[cells], tested[cells]),
                _agreement(fitted[cells], tested[cells]),
            ]
            for cells in (kind & answered for kind in kinds.values())
        ]

    table = pd.DataFrame({"cells": list(kinds)})
    table[["gcm_r2", "baseline_r2"]] = np.array(scores(confusions.mean(), confusions.mean()))[:, :2]
    people = np.arange(len(confusions.people))
    splits = [
        [confusions.mean(half) for half in np.array_split(rng.permutation(people), 2)] for _ in range(SPLITS)
    ]
    if held_out := [scores(one, two) for one, two in splits if (one.any(axis=1) & two.any(axis=1)).any()]:
        table[["held_out_gcm_r2", "held_out_baseline_r2", "noise_ceiling"]] = np.mean(held_out, axis=0)
    return table


def _agreement(first: np.ndarray, second: np.ndarray) -> float:
    """Pearson's r, or 0 where that is negative or undefined."""
    return squared_correlation(first, second) ** 0.5 * (np.vdot(first - first.mean(), second) > 0)
