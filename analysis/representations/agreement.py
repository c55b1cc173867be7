"""How well models' predictions agree with each person's answers: correlations, ceilings and a bootstrap.

An item is a face or a pair of faces. The methods are those of representational similarity analysis (Nili et
al., 2014; Schütt et al., 2023), extended to missing answers and to predictions that differ by person.
"""

import math
from dataclasses import dataclass

import numpy as np

from ..stats.basic import TTest, ratio, resampled_counts

RESAMPLES = 1000
FEWEST_ITEMS = 3  # of one person's; two always correlate perfectly
_AT_ONCE = 2048  # items, which bounds the memory that many faces take


@dataclass(frozen=True, eq=False)
class Predictions:
    observed: np.ndarray  # people x items, and NaN where there is no answer
    predicted: np.ndarray  # models x people x items, with one row for all people if they do not differ
    faces: np.ndarray  # 1 or 2 x items: the positions of each item's faces

    def correlations(self, counts: np.ndarray | None = None) -> np.ndarray:
        """Pearson's r, as samples x models x people. `counts` is samples x faces: how often each is drawn.

        A pair counts as often as its faces' counts multiply to, so no face is paired with its own copy.
        Where nothing varies, r is 0.

        >>> Predictions(np.array([[1.0, 3, 2, 4]]), np.array([[[1.0, 2, 3, 4]]]), np.array([[0, 1, 2, 3]])
        ...     ).correlations().round(3)
        array([[[0.8]]])
        """
        counts = np.ones((1, self.faces.max() + 1)) if counts is None else counts
        models, people = len(self.predicted), len(self.observed)
        observed, predicted = _standard(self.observed), _standard(self.predicted)
        by_face = np.ascontiguousarray(counts.T, float)
        sums = np.zeros(((3 + 3 * models) * people, len(counts)))
        for start in range(0, observed.shape[1], _AT_ONCE):
            items = slice(start, start + _AT_ONCE)
            present, y = np.isfinite(observed[:, items]), np.nan_to_num(observed[:, items])
            x = np.nan_to_num(predicted[..., items]) * present
            terms = np.concatenate([[present, y, y * y], x, x * x, x * y]).reshape(len(sums), -1)
            sums += terms @ math.prod(by_face[faces] for faces in self.faces[:, items])
        sums = sums.reshape(-1, people, len(counts))
        (n, y, yy), (x, xx, xy) = sums[:3], sums[3:].reshape(3, models, people, -1)
        spreads = n * xx - x * x, n * yy - y * y
        varies = (spreads[0] > 1e-10 * n * n) & (spreads[1] > 1e-10 * n * n)
        r = ratio(n * xy - x * y, np.sqrt(spreads[0] * spreads[1] * varies), 0)
        return r.transpose(2, 0, 1)


def informative(observed: np.ndarray) -> np.ndarray:
    """The people who have a correlation: those with enough answers, and not all the same."""
    highest = np.fmax.reduce(observed, axis=1, initial=-np.inf)
    varies = highest > np.fmin.reduce(observed, axis=1, initial=np.inf)
    return varies & (np.isfinite(observed).sum(axis=1) >= FEWEST_ITEMS)


def noise_ceiling(observed: np.ndarray) -> np.ndarray:
    """Each person's r with the mean of the others' z scores, and with that of everyone's, as 2 x people.

    The mean r of the true model is expected to lie between the two means (Nili et al., 2014). A person who
    shares too few items with the others has NaN.
    """
    z = _standard(observed)
    present, scores = np.isfinite(z), np.nan_to_num(z)
    total, count = scores.sum(axis=0), present.sum(axis=0)
    pooled = np.array([ratio(total - scores, count - present), np.tile(ratio(total, count), (len(z), 1))])
    items = np.zeros((1, z.shape[1]), int)
    shared = [np.where(np.isfinite(each), z, np.nan) for each in pooled]
    bounds = [
        Predictions(y, x[None], items).correlations()[0, 0] for y, x in zip(shared, pooled, strict=True)
    ]
    return np.where(informative(shared[0]), bounds, np.nan)


@dataclass(frozen=True, eq=False)
class Agreement:
    """Arrays end in people, and are NaN for a person who has no correlation."""

    r: np.ndarray  # models x people
    resampled: np.ndarray  # resamples of the faces x models x people
    ceiling: np.ndarray  # 2 x people
    faces: int

    @property
    def people(self) -> np.ndarray:
        return np.isfinite(self.r[0])

    @property
    def ceilings(self) -> np.ndarray:
        return _mean(self.ceiling, axis=1)

    def test(self, weights: np.ndarray) -> TTest:
        """Test a weighted sum of the models' mean correlations, over people and faces together.

        Its variance is that between people, plus what the resamples of faces move all people by. Each
        person's own noise is in both, so it is taken out of the second (Schütt et al., 2023). Resampling
        the people as well would only estimate the first, which is known exactly. The df are Satterthwaite's.
        """
        values, resampled = (weights @ self.r)[self.people], (weights @ self.resampled)[:, self.people]
        if (n := len(values)) < 2:
            return TTest(float(_mean(values, axis=0)), math.nan, math.nan)
        moves = (resampled - resampled.mean(axis=0)) * math.sqrt(self.faces / (self.faces - 1))
        people, noise = values.var(ddof=1) / n, moves.var(axis=1, ddof=1).mean() / n
        faces = max(0.0, moves.mean(axis=1).var() - noise)
        # A few people can agree by luck more closely than their noise allows, which must not earn them df.
        parts = np.array([max(people, noise), faces])
        df = ratio(parts.sum() ** 2, parts**2 @ [1 / (n - 1), 1 / (self.faces - 2)])
        return TTest(float(values.mean()), math.sqrt(people + faces), float(df))


def agreement(predictions: Predictions, rng: np.random.Generator, resamples: int = RESAMPLES) -> Agreement:
    faces, people = int(predictions.faces.max()) + 1, informative(predictions.observed)
    counts = np.vstack([np.ones(faces), resampled_counts(resamples, faces, rng)])
    r = np.where(people, predictions.correlations(counts), np.nan)
    return Agreement(
        r[0], r[1:], noise_ceiling(np.where(people[:, None], predictions.observed, np.nan)), faces
    )


def averaged(parts: list[Agreement]) -> Agreement:
    """Each person's mean over several sets of faces, which were resampled apart."""
    r, resampled, ceiling = (
        _mean(np.array([getattr(part, name) for part in parts]), axis=0)
        for name in ("r", "resampled", "ceiling")
    )
    return Agreement(r, resampled, ceiling, sum(part.faces for part in parts))


def _mean(values: np.ndarray, axis: int) -> np.ndarray:
    return ratio(np.nansum(values, axis=axis), np.isfinite(values).sum(axis=axis))


def _standard(values: np.ndarray) -> np.ndarray:
    """z scores along the last axis. A row that never varies is 0."""
    centred = values - _mean(values, axis=-1)[..., None]
    spread = np.sqrt(_mean(centred**2, axis=-1))[..., None]
    return centred / np.where(spread > 1e-12 * _mean(np.abs(values), axis=-1)[..., None], spread, np.inf)
