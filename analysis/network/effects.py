"""What the network does with the images alone: the other-race effects, and what its eigenvectors code."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...protocols.analysis_options import NetworkOptions
from ..basis import WITHHELD
from ..dataset import Dataset
from ..findings import no_basis
from ..models.autoassociator import Autoassociator
from ..models.signal_detection import d_prime
from ..results import Result
from .histories import Pool, history_sizes, mix, pool_of, shrinkage, too_short

DRAWS = 50
BALANCED = 40  # faces of each group in the memory of the paper's Figure 1
LEADING = 10  # eigenvectors tried as predictors


@dataclass(frozen=True, eq=False)
class BalancedMemory:
    learned: np.ndarray  # positions in the pool
    eigenfaces: np.ndarray  # the leading eigenvectors as images, each x sqrt(eigenvalue)
    prediction: pd.DataFrame  # category, eigenvector, chance, and accuracy on learned and unlearned faces


def effects_stage(title: str, data: Dataset) -> Result:
    pool, options = data.shared(pool_of), data.options.network
    frame = pd.concat(three_effects(pool, each, options, data.rng(f"effects {each}")) for each in pool.counts)
    sizes = {majority: history_sizes(pool.counts, majority, options) for majority in pool.counts}
    causes = [
        f"With {group} as the majority: {cause}" for group in sizes if (cause := too_short(sizes[group]))
    ]
    founded = {group: mix(each) for group, each in sizes.items() if not too_short(each)}
    if len({sum(each.values()) for each in sizes.values()}) > 1:
        causes.append(
            f"The histories differ in size ({'; '.join(map(mix, sizes.values()))}), so what one majority "
            "shows cannot be set against what another does. That takes as many faces of each group."
        )
    episodes = sorted({episode_size(pool.counts, sizes[group], options) for group in founded})
    choice = (
        f"In the network's episodic task, a second memory learned {' or '.join(map(str, episodes))} further "
        f"faces of each group, and as many were new. Recall took {options.history_weight:g} of the whole "
        f"history's and {1 - options.history_weight:g} of the second memory's, from its eigenvectors in the "
        "range. The task follows O'Toole et al. (1991), and these weights are our choice."
    )
    return Result(
        title,
        {"network_effects": frame},
        [no_basis("network_effects", cause) for cause in causes],
        [note for group in founded for note in shrinkage(pool, group, options)],
        choices=[choice] * bool(founded),
        drawing="network effects" if founded else WITHHELD,
        details=(options, founded),
    )


def eigenvectors_stage(title: str, data: Dataset) -> Result:
    pool = data.shared(pool_of)
    memory = balanced_memory(pool, data.rng("balanced memory"))
    best = memory.prediction.loc[memory.prediction.groupby("category")["learned"].idxmax()]
    tables = {"network_prediction": memory.prediction}
    sizes = dict.fromkeys(pool.counts, len(memory.learned) // len(pool.counts))
    if cause := too_short(sizes):
        return Result(title, tables, [no_basis("eigenvector_coding", cause)], drawing=WITHHELD)
    return Result(title, tables, drawing="eigenvectors", details=(memory.eigenfaces, best, sizes))


def three_effects(
    pool: Pool, majority: str, options: NetworkOptions, rng: np.random.Generator
) -> pd.DataFrame:
    """A row for each minority group and measure: means over random histories, and how many show the effect.

    The measures are the `cosine` of novel faces with their recalls, the mean `similarity` (cosine) between
    those recalls, and old/new d' in an episodic task. The effect is a higher value for the
    majority, but for similarity a lower one.
    """
    sizes = history_sizes(pool.counts, majority, options)
    draws = pd.DataFrame([_one_history(pool, sizes, options, rng) for _ in range(DRAWS)]).dropna(axis=1)
    rows = []
    for group, measure in draws.columns:
        if group != majority:
            major, minor = draws[majority, measure], draws[group, measure]
            showing = np.count_nonzero((minor - major if measure == "similarity" else major - minor) > 1e-12)
            rows.append((majority, group, measure, major.mean(), minor.mean(), showing, DRAWS))
    columns = ["majority", "minority", "measure", "majority_mean", "minority_mean", "showing", "draws"]
    return pd.DataFrame(rows, columns=columns)


def _one_history(
    pool: Pool, sizes: dict[str, int], options: NetworkOptions, rng: np.random.Generator
) -> dict[tuple[str, str], float]:
    tested = episode_size(pool.counts, sizes, options)
    # Each group's faces in one random order: first the history's, and then those that are novel to it.
    orders = {group: pool.draw(group, count, rng) for group, count in pool.counts.items()}
    learned = np.concatenate([orders[group][:size] for group, size in sizes.items()])
    history, measures = Autoassociator(pool.vectors[learned], options.rule), {}
    novel = {group: _unit(pool.vectors[orders[group][size:]]) for group, size in sizes.items()}
    axes = history.eigenvectors()
    for group, faces in novel.items():
        # Cosines are the same on the eigenvectors' own axes, where a recall is short.
        projections = faces @ axes.T
        recalls = _unit(projections * history.gains)
        measures[group, "cosine"] = np.vecdot(recalls, projections).mean()
        measures[group, "similarity"] = ((recalls.sum(axis=0) ** 2).sum() / len(faces) - 1) / (len(faces) - 1)
    lists = np.array([faces[: 2 * tested].reshape(2, tested, -1) for faces in novel.values()])
    for name, by_group in episodic_d_primes(history, lists, options).items():
        measures |= {(group, name): value for group, value in zip(novel, by_group, strict=True)}
    return measures


def episode_size(counts: dict[str, int], sizes: dict[str, int], options: NetworkOptions) -> int:
    """The old faces of each group. They are as many for all, or one group's d' would have a higher ceiling.

    >>> episode_size({"a": 69, "b": 13}, {"a": 34, "b": 5}, NetworkOptions())
    4
    """
    return min(options.episode, *((counts[group] - size) // 2 for group, size in sizes.items()))


def episodic_d_primes(
    history: Autoassociator, lists: np.ndarray, options: NetworkOptions
) -> dict[str, np.ndarray]:
    """Each group's old/new d', in each range that the episodic memory reaches (O'Toole et al., 1991).

    `lists` is groups x 2 x faces x pixels, at unit length. That memory learns each list in turn, and
    the other is new. Recall is a weighted sum of the whole history's and of that memory's, from those of its
    eigenvectors that are in the range. The criterion is midway between a group's mean cosines for old and
    new faces.
    """
    groups, _, tested, width = lists.shape
    faces, weight = lists.reshape(-1, width), options.history_weight
    familiar, found = weight * _recall(history, history.eigenvectors(), faces, slice(None)), defaultdict(list)
    for old in 0, 1:
        episode = Autoassociator(lists[:, old].reshape(-1, width), options.rule)
        axes = episode.eigenvectors()
        for name, (first, last) in {"d_prime_2a": options.range_2a, "d_prime_2b": options.range_2b}.items():
            if first <= episode.rank:
                recalls = familiar + (1 - weight) * _recall(episode, axes, faces, slice(first - 1, last))
                cosines = np.vecdot(_unit(recalls), faces).reshape(groups, 2, tested)
                called_old = (cosines > cosines.mean(axis=(1, 2), keepdims=True)).sum(axis=2)
                found[name].append([called_old[:, old], called_old[:, 1 - old]])
    counts = {name: np.swapaxes(each, 0, 1) for name, each in found.items()}
    return {
        name: d_prime(hits, tested, alarms, tested).mean(axis=0) for name, (hits, alarms) in counts.items()
    }


def _recall(memory: Autoassociator, axes: np.ndarray, faces: np.ndarray, span: slice) -> np.ndarray:
    """For short vectors, this is half the work of `memory.recall`."""
    return faces @ axes[span].T * memory.gains[span] @ axes[span]


def _unit(rows: np.ndarray) -> np.ndarray:
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def balanced_memory(pool: Pool, rng: np.random.Generator) -> BalancedMemory:
    """A memory of as many faces from each group, and how well each eigenvector alone tells group and sex.

    A face gets the class whose learned faces have the nearest mean projection. Accuracy is the mean over
    classes, so that guessing the commonest earns nothing.
    """
    each = min(BALANCED, min(pool.counts.values()) // 2)
    learned = np.concatenate([pool.draw(group, each, rng) for group in pool.counts])
    is_learned = np.isin(np.arange(len(pool.faces)), learned)
    projections = Autoassociator(pool.vectors[learned]).project(pool.vectors)[:, :LEADING]
    rows = []
    for category, labels in {"group": pool.group, "sex": pool.sex}.items():
        classes = sorted((set(labels[is_learned]) & set(labels[~is_learned])) - {""})
        if len(classes) < 2:
            continue
        means = np.array([projections[is_learned & (labels == name)].mean(axis=0) for name in classes])
        right = np.array(classes)[np.abs(projections[:, None] - means).argmin(axis=1)] == labels[:, None]
        accuracy = [
            np.mean([right[faces & (labels == name)].mean(axis=0) for name in classes], axis=0)
            for faces in (is_learned, ~is_learned)
        ]
        rows += [
            (category, n, 1 / len(classes), *pair) for n, pair in enumerate(np.transpose(accuracy), start=1)
        ]
    prediction = pd.DataFrame(rows, columns=["category", "eigenvector", "chance", "learned", "unlearned"])
    memory, leading = Autoassociator(pool.pixels[learned]), projections.shape[1]
    eigenfaces = memory.eigenvectors((1, leading)) * np.sqrt(memory.eigenvalues[:leading, None, None])
    return BalancedMemory(learned, eigenfaces, prediction)
