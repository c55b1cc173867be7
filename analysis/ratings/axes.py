"""A sample's rotated components, named from their loadings and set beside the 1994 paper's."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...common.errors import CannotAnalyseError
from ..dataset import Dataset
from ..models.pca import congruence, principal_components, resample_loadings, sphericity
from ..published import otoole1994 as paper
from ..stats.basic import ALPHA
from ..wording import p_value
from .by_face import RATES, FaceTable, raters_doubt

SALIENT = 0.30  # the paper's threshold for a loading
NAMES_FROM = 0.50
FACES_PER_VARIABLE = 5  # under this, loadings change much from one sample of faces to the next

# In the paper's order: the variables that name an axis (the first at hand decides), and their signs on it.
_MARKERS = {
    "memorability": {"memorability": 1},
    "familiarity": {"familiarity": 1},
    "criterion": {"criterion": 1, "repetition": -1},
    "accuracy": {"d_prime": 1},
}


@dataclass(frozen=True, eq=False)
class Solution:
    sample: FaceTable
    analysis: str  # human, or the simulation whose cosine joined the variables
    loadings: pd.DataFrame  # variables x named axes
    scores: pd.DataFrame
    resampled: np.ndarray  # resamples x variables x axes
    table: pd.DataFrame  # faces x variables
    p: float = np.nan  # that the variables are uncorrelated
    doubt: str | None = None  # why the axes mean nothing, if they do not

    @property
    def variance(self) -> pd.Series:
        return (self.loadings**2).mean()

    @property
    def published(self) -> pd.DataFrame | None:
        """Table 5A or 5B on the variables in common, if there are three. In 2B the cosine is reversed."""
        if self.sample.own is None or self.doubt:
            return None
        table = paper.LOADINGS[not self.sample.own].copy()
        table.loc["cosine"] *= -1 if self.analysis == "2B" else 1
        shared = table.loc[table.index.isin(self.loadings.index)]
        return shared if len(shared) >= 3 else None


@dataclass(frozen=True)
class PublishedLoading:
    """The loading of `variable` on the axis where `anchor` loads most, turned so that the anchor's is +."""

    variable: str
    anchor: str
    direction: int  # in the paper: 1 with the anchor, -1 against it, 0 no salient loading
    published: float
    loading: float
    holds: bool
    resamples_holding: float  # a share


def solve(
    sample: FaceTable, data: Dataset, analysis: str = "human", cosines: pd.Series | None = None
) -> Solution:
    """The varimax solution for the sample's variables, with the network's `cosines` if given."""
    table = sample.table.loc[:, sample.variables]
    if cosines is not None:
        table = table.assign(cosine=cosines.reindex(table.index))
    if table.shape[1] < 2:
        raise CannotAnalyseError("Principal components need at least two variables that vary between faces.")
    options = data.options.structure
    components = principal_components(table, options.keep_above)
    # The rates go with d' and C by definition, whatever the faces are like.
    p = sphericity(table.drop(columns=RATES, errors="ignore"))
    doubt = too_few_faces(*table.shape) or raters_doubt(sample, data)
    if not (doubt or p < ALPHA):
        doubt = f"The measures are not reliably correlated ({p_value(p)}), so they have no axes in common."
    nameless = (
        table.columns if doubt else [name for name in sample.questions if raters_doubt(sample, data, [name])]
    )
    turn = name_axes(components.loadings.drop(index=nameless))
    loadings, scores = (pd.DataFrame(each @ turn) for each in (components.loadings, components.scores))
    rng = data.rng(f"loadings {sample.observers} {sample.group}")
    resampled = resample_loadings(table, loadings, options.resamples, rng)
    return Solution(sample, analysis, loadings, scores, resampled, table, p, doubt)


def too_few_faces(faces: int, variables: int) -> str | None:
    if faces >= (needed := FACES_PER_VARIABLE * variables):
        return None
    return f"{faces} faces are too few for a stable structure of {variables} variables, which takes {needed}."


def name_axes(loadings: pd.DataFrame) -> pd.DataFrame:
    """The matrix of 0, 1 and -1 that names, orders and signs the axes: `loadings @ name_axes(loadings)`.

    A name goes to the axis where its variable loads most, if that is .50 or more in size. Names that
    share an axis are joined, and the last sets its sign. Other axes keep their number and sign.

    >>> loadings = pd.DataFrame([[0.1, -0.7], [0.2, -0.8], [0.9, 0.0]], ["d_prime", "criterion", "age"])
    >>> (loadings @ name_axes(loadings)).loc["d_prime"].to_dict()
    {'criterion/accuracy': 0.7, 'axis 1': 0.1}
    """
    names: dict[int, list[str]] = {}
    signs = np.ones(loadings.shape[1])
    for name, markers in _MARKERS.items():
        if marker := next((each for each in markers if each in loadings.index), None):
            row = loadings.loc[marker].to_numpy()
            if abs(row[axis := int(np.abs(row).argmax())]) >= NAMES_FROM:
                names.setdefault(axis, []).append(name)
                signs[axis] = markers[marker] * np.sign(row[axis])
    names |= {axis: [f"axis {axis + 1}"] for axis in range(len(signs)) if axis not in names}
    headings = pd.Index(["/".join(joined) for joined in names.values()])
    return pd.DataFrame(np.diag(signs)[:, list(names)], loadings.columns, headings)


def loadings_table(solution: Solution) -> pd.DataFrame:
    """A row a loading, with its 95% percentile interval if there are resamples."""
    loadings = solution.loadings
    columns: dict = {
        "variable": loadings.index.repeat(loadings.shape[1]),
        "axis": [*loadings] * len(loadings),
    }
    columns |= {"loading": loadings.to_numpy().ravel()}
    if len(solution.resampled):
        low, high = np.quantile(solution.resampled, [0.025, 0.975], axis=0)
        columns |= {"ci_low": low.ravel(), "ci_high": high.ravel()}
    return pd.DataFrame(columns)


def scores_table(solution: Solution) -> pd.DataFrame:
    scores = solution.scores
    faces, axes = [*scores.index] * scores.shape[1], scores.columns.repeat(len(scores))
    return pd.DataFrame({"face": faces, "axis": axes, "score": scores.to_numpy().T.ravel()})


def axes_table(solution: Solution) -> pd.DataFrame:
    """A row an axis: its share of variance, its rank, and the published axis most congruent with it."""
    variance = solution.variance
    table = pd.DataFrame({"variance": variance, "rank": variance.rank(ascending=False, method="first")})
    if (published := solution.published) is not None:
        likeness = congruence(solution.loadings, published).abs().fillna(0)
        table = table.assign(published_axis=likeness.idxmax(axis=1), congruence=likeness.max(axis=1))
    return table.astype({"rank": int}).reset_index(names="axis")


def published_loadings(solution: Solution) -> list[PublishedLoading]:
    """The paper's findings about this analysis, for those whose variables are here.

    A loading holds if it has the paper's sign and reaches .30, and an absence if it stays under .30. The
    paper reads a direction from two smaller loadings of the cosine, and for those its own size is enough.
    """
    if solution.sample.own is None or solution.doubt:
        return []
    names, found = list(solution.loadings.index), []
    stack = np.concatenate([solution.loadings.to_numpy()[None], solution.resampled])
    for variable, anchor, values in paper.FINDINGS[solution.analysis]:
        if variable not in names or anchor not in names:
            continue
        published = values[not solution.sample.own]
        on_axis = stack[np.arange(len(stack)), :, np.abs(stack[:, names.index(anchor)]).argmax(axis=1)]
        loading = on_axis[:, names.index(variable)] * np.sign(on_axis[:, names.index(anchor)])
        direction = int(np.sign(published)) if abs(published) >= SALIENT or variable == "cosine" else 0
        holds = loading * direction >= min(SALIENT, abs(published)) if direction else abs(loading) < SALIENT
        share = float(holds[1:].mean()) if len(holds) > 1 else np.nan
        found.append(
            PublishedLoading(variable, anchor, direction, published, loading[0], bool(holds[0]), share)
        )
    return found
