"""Ratings and recognition performance face by face: the table behind the 1994 study's analyses."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from ...common.errors import CannotAnalyseError, listing
from ...protocols.own_groups import own_groups
from ..basis import disagreement
from ..dataset import Dataset
from ..models.inputs import constant
from ..models.raters import adjusted_means, reliability_of_means
from ..models.signal_detection import by_face
from ..recognition.chance import below_chance

KEYS = ["observer_group", "face_group", "face"]
PERFORMANCE = ["d_prime", "criterion"]
RATES = ["hit_rate", "false_alarm_rate"]
QUESTIONS = ["repetition", "familiarity", "memorability", "attractiveness", "typicality"]  # the paper's order
_TAKEN = [*KEYS, *PERFORMANCE, *RATES, "cosine", "analysed", "protocol"]
_RATED = ["observer_group", "face_group", "question"]


@dataclass(frozen=True, eq=False)
class FaceTable:
    """One face group, as one observer group rated and recognised it."""

    observers: str
    group: str
    own: bool | None  # None if the observers' own group is unknown, or they have none or several
    table: pd.DataFrame  # by face: the analysed faces, which have every variable
    variables: list[str]  # those that enter the principal components
    undefined: list[str]  # left out, since no face has a value
    constant: list[str]  # left out, since every face has the same value
    lacking: dict[str, int]  # how many faces were left out for want of each variable

    @property
    def keys(self) -> dict[str, str]:
        return {"observer_group": self.observers, "face_group": self.group}

    def __str__(self) -> str:
        """Such as `B faces (other group for A observers)`."""
        observers = f"{self.observers} observers"
        if self.own is None:
            return f"{self.group} faces" + (f" ({observers})" if self.observers else "")
        return f"{self.group} faces ({'own' if self.own else 'other'} group for {observers})"

    @property
    def questions(self) -> list[str]:
        return [name for name in self.variables if name not in PERFORMANCE + RATES]


def answered_ratings(data: Dataset) -> pd.DataFrame:
    """The rating trials that have a face and an answer."""
    return data.shared(_named_ratings).dropna(subset="response")


def _named_ratings(data: Dataset) -> pd.DataFrame:
    trials = data.task("rating")
    trials = trials.loc[trials["face"] != ""]
    if trials["response"].isna().all():
        raise CannotAnalyseError("No rating has both an answer and a face. Check the column 'face'.")
    scales = trials.loc[trials["response"].notna(), ["question", "scale_min", "scale_max"]]
    scales = scales.dropna().drop_duplicates()["question"]
    if mixed := sorted(set(scales[scales.duplicated()])):
        raise CannotAnalyseError(
            f"The question {listing(mixed)} was answered on different "
            "scales, which cannot be averaged. Give each scale its own question id."
        )
    return trials.assign(question=trials["question"].replace({name: f"{name}_rating" for name in _TAKEN}))


def _by_person(data: Dataset) -> pd.Series:
    """Each person's mean answer to a question about a face, which is NaN if they were asked and gave none."""
    return pd.Series(data.shared(_named_ratings).groupby([*_RATED, "face", "participant"])["response"].mean())


def rating_scores(data: Dataset) -> dict[Any, pd.DataFrame]:
    """Faces x raters, by observer group, face group and question."""
    answered = data.shared(_by_person).dropna().groupby(_RATED)
    return {key: rows.droplevel([*_RATED]).unstack().sort_index(axis=1) for key, rows in answered}


def shared_out(data: Dataset) -> set[Any]:
    """The keys of `rating_scores` whose raters were not all asked about the same faces."""
    asked = data.shared(_by_person).groupby([*_RATED, "face"]).size().groupby(_RATED).min()
    return {key for key, scores in data.shared(rating_scores).items() if asked[key] < scores.shape[1]}


def _mean_ratings(data: Dataset) -> pd.DataFrame:
    shared = data.shared(shared_out)
    means = {
        key: pd.Series(adjusted_means(scores.to_numpy()), scores.index)
        if key in shared
        else scores.mean(axis=1)
        for key, scores in data.shared(rating_scores).items()
    }
    table = pd.concat(means, names=_RATED).unstack("question")
    return table.loc[:, sorted(table.columns, key=lambda name: ([*QUESTIONS, name].index(name), name))]


def face_table(data: Dataset) -> pd.DataFrame:
    """A row for each face and observer group: d', C, the two rates, and the mean of each rating.

    A yes/no question gives the proportion of yes. What was not measured is NaN.
    """
    parts = []
    if "recognition" in data.trials and any(data.trials["recognition"]["face"].unique()):
        detection = by_face(data.trials["recognition"], data.options.recognition.rate_correction)
        detection = detection.loc[~detection["observer_group"].isin(list(data.shared(below_chance)))]
        parts.append(detection.set_index(KEYS)[PERFORMANCE + RATES])
    if "rating" in data.trials:
        parts.append(_mean_ratings(data))
    if not any(map(len, parts)):
        raise CannotAnalyseError(
            "There are no rating sessions, nor recognition sessions above chance that name the faces."
        )
    return pd.concat(parts, axis=1).sort_index().rename_axis(columns=None)


def single_own_groups(data: Dataset) -> dict[str, str]:
    """Each observer group's own face group, where it is known to have just one."""
    known = {}
    for task in ("rating", "recognition"):
        if task in data.trials:
            pairs = data.trials[task][["observer_group", "own_group"]].drop_duplicates().to_numpy()
            known |= {observers: own for observers, own in pairs if len(own_groups(own)) == 1}
    return dict(sorted(known.items()))


def face_tables(data: Dataset) -> list[FaceTable]:
    """The `face_table` split by observer group and face group, each one's own group first."""
    options, own_group, found = data.options.structure, single_own_groups(data), []
    table = data.shared(face_table)
    for observers, group in dict.fromkeys(key[:2] for key in table.index):
        rows = table.loc[observers].loc[group]
        wanted = [name for name in rows.columns if options.add_rates or name not in RATES]
        defined = rows.dropna(axis=1, how="all")
        if "d_prime" not in defined:  # each face has one of the rates at most
            defined = defined.drop(columns=RATES, errors="ignore")
        chosen = _subset(defined.dropna(), group, data)
        missing = defined.drop(columns=RATES, errors="ignore").isna().sum()
        flat = list(chosen.columns[constant(chosen.to_numpy())]) if len(chosen) > 1 else []
        found.append(
            FaceTable(
                observers=observers,
                group=group,
                own=group == own_group[observers] if observers in own_group else None,
                table=chosen,
                variables=[name for name in wanted if name in chosen and name not in flat],
                undefined=[name for name in wanted if name not in chosen],
                constant=flat,
                lacking=missing[missing > 0].to_dict(),
            )
        )
    return sorted(found, key=lambda sample: (sample.observers, not sample.own))


def alternating(sexes: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Positions in a random order that takes the sexes in turn, for as long as each lasts.

    >>> sexes = np.array(list("fffmm"))
    >>> "".join(sexes[alternating(sexes, np.random.default_rng(0))])
    'fmfmf'
    """
    turn = np.empty(len(sexes))
    for sex in np.unique(sexes):
        turn[sexes == sex] = rng.permutation((sexes == sex).sum())
    return np.lexsort((sexes, turn))


def _subset(complete: pd.DataFrame, group: str, data: Dataset) -> pd.DataFrame:
    if (count := data.options.structure.faces_per_group) is None:
        return complete
    face_set = data.face_sets.get("recognition") or data.face_sets.get("rating")
    sexes = (face_set.faces["sex"] if face_set else pd.Series()).reindex(complete.index, fill_value="")
    return complete.iloc[alternating(sexes.to_numpy(str), data.rng(f"subset {group}"))[:count]].sort_index()


def reliability(scores: Mapping[Any, pd.DataFrame]) -> pd.DataFrame:
    """Of each question's means in `rating_scores`. Differences between face groups would inflate it."""
    rows = [(*key, *each.T.shape, reliability_of_means(each.to_numpy())) for key, each in scores.items()]
    return pd.DataFrame(rows, columns=[*_RATED, "raters", "faces", "alpha"])


def pairs(found: Sequence[FaceTable]) -> Iterator[tuple[FaceTable, FaceTable]]:
    """Each observer group's own faces with each other group, or every pair if it has none."""
    with_own = {sample.observers for sample in found if sample.own}
    for first, second in combinations(found, 2):
        if first.observers == second.observers and (first.own or first.observers not in with_own):
            yield first, second


def raters_doubt(sample: FaceTable, data: Dataset, questions: Sequence[str] = ()) -> str | None:
    """Why the mean ratings say nothing of these faces, unless raters agree on one of the questions."""
    scores = data.shared(rating_scores)
    asked = questions or [name for name in sample.table if name not in PERFORMANCE + RATES]
    tables = [scores[sample.observers, sample.group, name].loc[sample.table.index] for name in asked]
    return disagreement([table.to_numpy() for table in tables], "faces")


def rated_tables(data: Dataset) -> list[FaceTable]:
    """Those of the observer groups that gave ratings."""
    raters = set(data.task("rating")["observer_group"].unique())
    return [faces for faces in data.shared(face_tables) if faces.observers in raters]
