"""What the distances between images predict of each task's answers, within one face group."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.spatial.distance import squareform

from ...stimuli import labels
from ..face_space.confusions import Confusions, session_numbers
from ..face_space.pairs import Ratings, face_groups
from ..stats.basic import ratio
from .agreement import Predictions
from .images import Image

FEWEST_FACES = 6  # in a group
# The GCM's c is sought among these, in units of one over the mean distance.
_SENSITIVITIES = np.geomspace(0.1, 100, 140)


class Question(NamedTuple):
    measure: str
    predictor: str
    words: str  # what a representation does if its r is above 0


SIMILARITY = Question("similarity", "distance", "higher similarity ratings for nearer faces")
NAMING = Question("naming_errors", "gcm", "naming errors, through the GCM")
RECOGNITION = (
    Question("hits", "distinctiveness", "more hits for distinctive faces"),
    Question("false_alarms", "distinctiveness", "fewer false alarms for distinctive faces"),
    Question("hits", "summed_similarity", "more hits for faces like the study list"),
    Question("false_alarms", "summed_similarity", "more false alarms for faces like the study list"),
)


@dataclass(frozen=True, eq=False)
class Distances:
    images: dict[Image, int]  # each one's position
    values: np.ndarray  # models x images x images

    def between(self, first: list[Image], second: list[Image]) -> np.ndarray:
        rows, columns = (np.array([self.images[each] for each in side], int) for side in (first, second))
        return self.values[:, rows[:, None], columns]


# Given all of some people's trials, and which of them to predict: each face group's predictions.
Predictor = Callable[[pd.DataFrame, pd.DataFrame, Distances], Iterator[tuple[Question, str, Predictions]]]


def with_images(trials: pd.DataFrame) -> pd.DataFrame:
    """The scored trials, with the label of the `image` shown, and that of the one it was `studied_as`."""
    trials = trials.loc[trials["phase"] == "test"] if "chosen_face" in trials else trials
    trials = trials.reset_index(drop=True)
    blank = pd.Series("", trials.index)
    shown = trials.get("expression", blank)
    # A new face is dealt a study image too, which nobody saw.
    studied = trials.get("study_image", blank).where(trials.get("studied", blank == ""), "")
    kinds = {kind: labels.expression(kind) for kind in {*shown.unique(), *studied.unique()}}
    return trials.assign(
        image=shown.map(kinds),
        studied_as=studied.mask(studied == "", shown).map(kinds),
        upright=trials.get("rotation", pd.Series(0.0, trials.index)).fillna(0) % 360 == 0,
    )


def images_of(trials: pd.DataFrame) -> list[Image]:
    """Every image that the trials showed, or that was studied for them."""
    parts = [trials.loc[:, [side, "image"]] for side in ("face", "left_face", "right_face") if side in trials]
    if "studied" in trials:
        parts.append(trials.loc[trials["studied"], ["face", "studied_as"]])
    return sorted({(face, kind) for part in parts for face, kind in part.drop_duplicates().to_numpy()})


def _groups(groups: pd.Series, kind: str) -> Iterator[tuple[str, np.ndarray, list[Image]]]:
    for group in sorted(set(groups)):
        if (members := (groups == group).to_numpy()).sum() >= FEWEST_FACES:
            yield group, members, [(face, kind) for face in groups.index[members]]


def similarity(
    _: pd.DataFrame, trials: pd.DataFrame, distances: Distances
) -> Iterator[tuple[Question, str, Predictions]]:
    ratings = Ratings.from_trials(trials)
    pair = squareform(np.arange(ratings.values.shape[1]))
    for group, members, images in _groups(ratings.groups, trials["image"].iloc[0]):
        first, second = faces = np.array(np.triu_indices(len(images), 1))
        observed = ratings.values[:, pair[members][:, members][first, second]]
        nearness = -distances.between(images, images)[:, None, first, second]
        yield SIMILARITY, group, Predictions(observed, nearness, faces)


def naming(
    _: pd.DataFrame, trials: pd.DataFrame, distances: Distances
) -> Iterator[tuple[Question, str, Predictions]]:
    """Among the answers that named a face of the right group, the share that went to each wrong one."""
    confusions = Confusions.from_trials(trials)
    for group, members, images in _groups(confusions.groups, trials["image"].iloc[0]):
        counts = confusions.counts[:, members][:, :, members]
        shown, named = faces = np.array(np.nonzero(~np.eye(len(images), dtype=bool)))
        offered = np.asarray(confusions.offered)[members][:, members]
        observed = np.where(offered, ratio(counts, counts.sum(axis=2, keepdims=True)), np.nan)
        within = distances.between(images, images)
        predicted = np.array([held_out_gcm(each, counts, offered) for each in within])
        yield NAMING, group, Predictions(observed[:, shown, named], predicted[:, :, shown, named], faces)


def held_out_gcm(distances: np.ndarray, counts: np.ndarray, offered: np.ndarray | bool = True) -> np.ndarray:
    """P(name | face) for each person, from the c under which the other people's `counts` are most likely.

    The dimensions keep their weights, so every representation has the same one parameter.
    """
    distances = ratio(distances, distances.mean(), 0)
    log_totals = np.array([np.log(np.exp(-c * distances).sum(axis=1, where=offered)) for c in _SENSITIVITIES])
    others = counts.sum(axis=0) - counts
    travelled = np.tensordot(others, distances)
    best = (np.outer(travelled, _SENSITIVITIES) + others.sum(axis=2) @ log_totals.T).argmin(axis=1)
    return np.exp(-_SENSITIVITIES[best, None, None] * distances - log_totals[best, :, None])


def recognition(
    every: pd.DataFrame, trials: pd.DataFrame, distances: Distances
) -> Iterator[tuple[Question, str, Predictions]]:
    """Distinctiveness is a face's mean distance to its group's other faces.

    Summed similarity is the sum of exp(-distance / s) to each image on that person's study list, where s is
    the SD of the distances in the group (Nosofsky, 1988). So it does not depend on the representation's unit.
    """
    groups = face_groups(trials, ("face", "face_group"))
    person, people = pd.factorize(trials["participant"], sort=True)
    face = groups.index.get_indexer(pd.Index(trials["face"]))
    shape = 2, len(people), len(groups)
    answered = trials["said_old"].notna().to_numpy()
    cells = np.ravel_multi_index((1 - trials["studied"].to_numpy(int), person, face), shape)[answered]
    said_old, shown = (np.bincount(cells, by, np.prod(shape)) for by in (trials["said_old"][answered], None))
    hits, false_alarms = ratio(said_old, shown).reshape(shape)
    sessions = pd.Series(session_numbers(every), every.index)  # each had its own study list
    session = np.zeros(shape[1:], int)
    session[person, face] = sessions[trials.index]
    image, learned = pd.MultiIndex.from_frame(every.loc[every["studied"], ["face", "studied_as"]]).factorize()
    lists = np.zeros((sessions.nunique(), len(learned)))
    lists[sessions[every["studied"]], image] = 1
    for group, members, images in _groups(groups, trials["image"].iloc[0]):
        within, faces = distances.between(images, images), np.arange(len(images))[None]
        spread = within[:, ~np.eye(len(images), dtype=bool)].std(axis=1)[:, None, None]
        to_list = ratio(distances.between(list(learned), images), spread, 0)
        # An image's likeness to itself is the same for every old face, and would swamp the rest's digits.
        itself = np.array([[one == other for other in images] for one in learned]).reshape(-1, len(images))
        summed = (lists @ (np.exp(-to_list) * ~itself))[:, session[:, members], faces]
        distinctiveness = within.mean(axis=2)[:, None]
        pairs = (
            (hits, distinctiveness),
            (false_alarms, -distinctiveness),
            (hits, summed),
            (false_alarms, summed),
        )
        for question, (observed, predicted) in zip(RECOGNITION, pairs, strict=True):
            if np.isfinite(observed).any():
                yield question, group, Predictions(observed[:, members], predicted, faces)


PREDICTORS: dict[str, Predictor] = {"similarity": similarity, "naming": naming, "recognition": recognition}
