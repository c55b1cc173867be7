"""A probit model with two crossed sets of uncorrelated random effects, by the Laplace approximation.

The random effects' information is block-diagonal within each set. So the larger set is solved block by block,
and only the smaller needs a dense inverse (its Schur complement). The gradient is exact.
"""

from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.linalg import block_diag
from scipy.sparse import csr_array
from scipy.special import log_ndtr

from ...common.errors import CannotAnalyseError
from ..models.lbfgs import descend

MOST_PAIRS = 30_000_000  # of a random effect of one set with one of the other; each takes about 40 bytes
_MOST_STEPS = 300
_FIRST_SD = 0.4
_PROBITS_A_SIGN, _USUAL_WEIGHT = 1.5, 0.5  # rough, and only for the start
_SETTLED = 1e-8  # twice the gain in log likelihood that one more step of the effects promises
_CLOSE_ENOUGH = 1e-4  # in log likelihood


class RandomEffects(NamedTuple):
    unit: np.ndarray  # each answer's person, say, as a number from 0
    slopes: np.ndarray  # answers x effects; a column of ones for an intercept


class ProbitFit(NamedTuple):
    coefficients: np.ndarray
    errors: np.ndarray  # their standard errors, given the SDs
    sds: tuple[np.ndarray, np.ndarray]  # of each set's effects
    log_likelihood: float


def fit_probit(yes: np.ndarray, fixed: np.ndarray, first: RandomEffects, second: RandomEffects) -> ProbitFit:
    """`fixed` is answers x predictors. The model is lme4's `(slopes || unit)` for each set."""
    sizes = [(each.unit.max() + 1) * each.slopes.shape[1] for each in (first, second)]
    if sizes[0] * sizes[1] > MOST_PAIRS:
        raise CannotAnalyseError(
            f"The mixed model would have {sizes[0]} by {sizes[1]} random effects: too many."
        )
    order = slice(None, None, 1 if sizes[0] <= sizes[1] else -1)
    model = _Model(np.where(yes, 1.0, -1.0), fixed, *(first, second)[order])
    # In these units every parameter has about the same curvature, which spares most of the steps.
    start = np.full(len(model.units), _FIRST_SD)
    coefficients = np.linalg.lstsq(fixed, model.signs * _PROBITS_A_SIGN)[0]
    root = np.linalg.cholesky(model.covariance(coefficients, start))
    information = np.bincount(model.sd_of, (model.z**2).sum(axis=0)) * _USUAL_WEIGHT / model.units
    errors = (1 / information + start**2) / start / np.sqrt(2 * model.units)
    scale = np.asarray(block_diag(root, np.diag(errors)))

    def cost(place: np.ndarray) -> tuple[float, np.ndarray]:
        value, slope = model.cost(*np.split(scale @ place, [len(root)]))
        return value, scale.T @ slope

    place = np.linalg.solve(scale, np.concatenate([coefficients, start]))
    value, converged = np.nan, False
    with np.errstate(all="ignore"), suppress(np.linalg.LinAlgError):  # some data have no finite estimate
        place, value, converged = descend(cost, place, _CLOSE_ENOUGH / len(yes), _MOST_STEPS)
    if not converged:
        raise CannotAnalyseError("The mixed model did not converge. It needs more people or more trials.")
    coefficients, sds = np.split(scale @ place, [len(root)])
    small, large = np.split(np.abs(sds), [model.small.slopes.shape[1]])
    errors = np.sqrt(model.covariance(coefficients, sds).diagonal())
    return ProbitFit(coefficients, errors, (small, large) if order.step == 1 else (large, small), -value)


@dataclass(frozen=True)
class _Inverse:
    """Of the information [[A, B], [B', D]] of the standardised effects, the small set first."""

    schur: np.ndarray  # (A - B D^-1 B')^-1
    carried: np.ndarray  # B D^-1
    blocks: np.ndarray  # D^-1, as units x effects x effects
    log_determinant: float

    def __matmul__(self, vectors: np.ndarray) -> np.ndarray:
        top, bottom = np.split(vectors, [len(self.schur)])
        small = self.schur @ (top - self.carried @ bottom)
        large = (self.blocks @ bottom.reshape(*self.blocks.shape[:2], -1)).reshape(bottom.shape)
        return np.concatenate([small, large - self.carried.T @ small])


class _Model:
    def __init__(
        self, signs: np.ndarray, fixed: np.ndarray, small: RandomEffects, large: RandomEffects
    ) -> None:
        self.signs, self.fixed, self.small = signs, fixed, small
        (n, a), (m, b) = self.shapes = [
            (int(each.unit.max()) + 1, each.slopes.shape[1]) for each in (small, large)
        ]
        self.units = np.repeat([n, m], [a, b])  # for each SD
        self.sd_of = np.concatenate([np.tile(np.arange(a), n), a + np.tile(np.arange(b), m)])
        ones, twos = small.unit[:, None] * a + np.arange(a), large.unit[:, None] * b + np.arange(b)
        self.z = _by_answer(
            np.hstack([small.slopes, large.slopes]), np.hstack([ones, n * a + twos]), n * a + m * b
        )

        def products(
            left: np.ndarray, right: np.ndarray, rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]
        ) -> csr_array:
            places = rows[:, :, None] * shape[1] + columns[..., None, :]
            return _by_answer(left[:, :, None] * right[:, None], places, shape[0] * shape[1])

        # What each answer adds to the blocks of A, to B and to the blocks of D, for each unit of its weight.
        self.adds = (
            products(small.slopes, small.slopes, ones, np.arange(a), (n * a, a)),
            products(small.slopes, large.slopes, ones, twos, (n * a, m * b)),
            products(large.slopes, large.slopes, twos, np.arange(b), (m * b, b)),
        )
        self.effects = np.zeros(len(self.sd_of))  # each search starts where the last one ended
        self.inverse: _Inverse | None = None

    def cost(self, coefficients: np.ndarray, sds: np.ndarray) -> tuple[float, np.ndarray]:
        """Minus the log likelihood, and its gradient."""
        value, (score, weight, bend), inverse = self._mode(self.fixed @ coefficients, sds)
        (n, a), (m, b), each = *self.shapes, sds[self.sd_of]
        crossed = -inverse.schur @ inverse.carried
        small = np.einsum("iaib->iab", inverse.schur.reshape(n, a, n, a))
        by_unit = [part.reshape(-1, m, b).swapaxes(0, 1) for part in (inverse.carried, crossed)]
        large = inverse.blocks - by_unit[0].mT @ by_unit[1]
        parts = zip(self.adds, (small, 2 * crossed, large), self._products(sds), strict=True)
        leverage = sum(adds @ (part * scale).ravel() for adds, part, scale in parts)
        # The determinant moves with the weights, and they with the mode.
        pull = bend * leverage / 2
        shift = inverse @ (each * (pull @ self.z))
        through = pull - score - weight * (self.z @ (each * shift))
        variances = np.concatenate([np.einsum("iaa->ia", part).ravel() for part in (small, large)])
        direct = np.divide(1 - variances, each, out=np.zeros(len(each)), where=each != 0)
        by_effect = self.effects * (through @ self.z) + shift * (score @ self.z) + direct
        slope = np.concatenate([through @ self.fixed, np.bincount(self.sd_of, by_effect)])
        return value + inverse.log_determinant / 2, slope

    def covariance(self, coefficients: np.ndarray, sds: np.ndarray) -> np.ndarray:
        """Of the coefficients."""
        _, (_, weight, _), inverse = self._mode(self.fixed @ coefficients, sds)
        weighted = weight[:, None] * self.fixed
        shared = sds[self.sd_of, None] * (self.z.T @ weighted)
        return np.linalg.inv(self.fixed.T @ weighted - shared.T @ (inverse @ shared))

    def _mode(self, offset: np.ndarray, sds: np.ndarray) -> tuple[float, tuple[np.ndarray, ...], _Inverse]:
        """Newton's method for the likeliest effects, halving any step that does not help."""
        each = sds[self.sd_of]

        def at(effects: np.ndarray) -> tuple[float, tuple[np.ndarray, ...]]:
            x = self.signs * (offset + self.z @ (each * effects))
            logs = log_ndtr(x)
            hazard = np.exp(-(x**2) / 2 - logs) / np.sqrt(2 * np.pi)
            weight = hazard * (x + hazard)
            bend = self.signs * (hazard - weight * (x + 2 * hazard))
            return float(effects @ effects / 2 - logs.sum()), (self.signs * hazard, weight, bend)

        value, slopes = at(self.effects)
        inverse, fresh, promise = self.inverse or self._inverse(slopes[1], sds), False, np.inf
        while True:
            gradient = each * (slopes[0] @ self.z) - self.effects
            step, before = inverse @ gradient, promise
            promise = step @ gradient
            settled = not promise > _SETTLED
            if settled and fresh:
                self.inverse = inverse
                return value, slopes, inverse
            # An inverse costs many steps, so an old one is used for as long as it serves.
            if not fresh and (settled or promise > before / 5):
                inverse, fresh, promise = self._inverse(slopes[1], sds), True, np.inf
                continue
            while (tried := at(self.effects + step))[0] > value + _SETTLED:
                step /= 2
            self.effects, (value, slopes), fresh = self.effects + step, tried, False

    def _inverse(self, weight: np.ndarray, sds: np.ndarray) -> _Inverse:
        (n, a), (m, b) = self.shapes
        shapes = (n, a, a), (n * a, m * b), (m, b, b)
        parts = zip(self.adds, shapes, self._products(sds), strict=True)
        small, crossed, large = ((weight @ adds).reshape(shape) * scale for adds, shape, scale in parts)
        blocks = np.linalg.inv(large := large + np.eye(b))
        carried = (crossed.reshape(-1, m, b).swapaxes(0, 1) @ blocks).swapaxes(0, 1).reshape(n * a, -1)
        schur = np.eye(n * a) - carried @ crossed.T
        np.einsum("iaib->iab", schur.reshape(n, a, n, a))[:] += small
        determinant = np.linalg.slogdet(large)[1].sum() + np.linalg.slogdet(schur)[1]
        return _Inverse(np.linalg.inv(schur), carried, blocks, float(determinant))

    def _products(self, sds: np.ndarray) -> tuple[np.ndarray, ...]:
        """Of the two SDs in each entry of a block of A, of B, and of a block of D."""
        (n, a), (m, _) = self.shapes
        small, large = sds[:a], sds[a:]
        return np.outer(small, small), np.outer(np.tile(small, n), np.tile(large, m)), np.outer(large, large)


def _by_answer(values: np.ndarray, places: np.ndarray, width: int) -> csr_array:
    starts = np.arange(len(values) + 1) * values[0].size
    return csr_array((values.ravel(), places.ravel(), starts), (len(values), width))
