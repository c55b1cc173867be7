"""The drawings of the autoassociative network's results."""

from collections.abc import Iterator, Sequence
from functools import partial

import pandas as pd
from matplotlib.figure import Figure

from ..network.effects import DRAWS
from ..network.histories import mix
from ..network.recall import Recalled
from ..ratings.by_face import FaceTable
from ..results import Result
from ..wording import observers_named
from .blocks import BesidePaper, Block, Plot, Table, Text
from .figures import GREY, changed, face_looks, legend, mosaic, stretched, wrapped, wrapped_panels
from .ratings.components import solution_blocks

_GUIDE = (
    "A memory with a history of mostly own-group faces recalls each face, and the cosine between face and "
    "recall measures how well. There are two such histories with no face in common, and each face is "
    "recalled by one that did not learn it."
)
_PAPERS_COSINE = (
    "In the paper the cosine opposed d′ with all eigenvectors (Simulation 1) and with the first ones (2A), "
    "and went with d′ with the later ones (2B). Recalls of unlearned faces are as in the paper's Figure 2."
)
_PAPERS_EIGENVECTORS = (
    "Eigenvectors are added and taken away as in the paper's Figure 1. There, with the second, the sum "
    "looked like one group and the difference like the other. The paper classed over .80 of faces rightly, "
    "with group on the second eigenvector and sex on the third and fourth."
)
_TUNED = (
    "The responders are built to remember best the images that other faces reconstruct worst, and to rate as "
    "memorable those that are reconstructed well but for one small feature. So what follows shows "
    "calibration, not replication."
)


def draw_recall(result: Result) -> Iterator[Block]:
    recalled: Recalled = result.details
    yield from (Text(_GUIDE), BesidePaper(1994, Text(_PAPERS_COSINE)))
    if len(recalled.cosines):
        caption = "Cosines of the analysed faces, and their correlation (r) with d′."
        yield Table(recalled.cosines, caption, digits=3, source="network_cosines")
    if lines := recalled.sliding:
        caption = (
            f"The cosine's relation to d′ as a range of {lines[0][1]['last'].iloc[0]} eigenvectors slides."
        )
        yield Plot("network_sliding", partial(_sliding, lines), caption)
    else:
        yield Text("The cosine's relation to d′ needs at least 4 faces answered both as old and as new.")
    rows = [
        [face, *map(stretched, recalls)] for face, *recalls in map(dict.values, recalled.examples.values())
    ]
    figure = partial(mosaic, rows, list(recalled.examples), list(next(iter(recalled.examples.values()))))
    caption = (
        f"Unlearned faces, and their recalls by a history of {mix(recalled.sizes)} faces in each "
        "simulation. Each recall is stretched from black to white."
    )
    yield Plot("network_recalls", figure, caption)


def _sliding(lines: Sequence[tuple[FaceTable, pd.DataFrame]]) -> Figure:
    observers = [*dict.fromkeys(sample.observers for sample, _ in lines)]
    own = next((sample.group for sample, _ in lines if sample.own and not observers[1:]), "")
    looks = face_looks((sample.group for sample, _ in lines), own)
    figure, every = wrapped_panels(len(observers), 2, (3.2 if observers[1:] else 6.4, 3.0))
    for axes, name in zip(every, observers, strict=True):
        axes.axhline(0, color=GREY, linewidth=0.8)
        axes.set_title(wrapped(observers_named(name), 2.7))
        axes.set(xlabel="First eigenvector of the range", ylabel="r of the cosine with d′", ylim=(-1, 1))
    for sample, line in lines:
        axes = every[observers.index(sample.observers)]
        axes.plot(line["first"], line["r"], **changed(looks[sample.group], marker=""))
    legend(figure, every)
    return figure


def draw_cosine(result: Result) -> Iterator[Block]:
    solved, closest = result.details
    yield Text(
        "Each simulation's cosine joins the human measures in a principal components analysis of its own."
    )
    yield from [Text(_TUNED)] * solved.simulated
    yield from (BesidePaper(1994, Text(text)) for text in closest)
    yield from solution_blocks(solved.solutions)


def draw_effects(result: Result) -> Iterator[Block]:
    (options, histories), frame = result.details, result.tables["network_effects"]
    recognition = "3. Episodic d′ is higher for the majority (range {}–{})"
    claims = {
        "cosine": "1. Novel majority faces are recalled better (cosine)",
        "similarity": "2. Recalls of novel minority faces are more alike (cosine)",
        "d_prime_2a": recognition.format(*options.range_2a),
        "d_prime_2b": recognition.format(*options.range_2b),
    }
    frame = frame.loc[frame["majority"].isin(list(histories))]
    shown = (
        frame.assign(history=frame["majority"].map(histories))
        .replace({"measure": claims})
        .sort_values("measure", kind="stable")
    )
    shown = shown.rename(columns={"measure": "effect", "showing": f"histories of {DRAWS}"}).drop(
        columns="draws"
    )
    caption = (
        "Three effects of a history that is mostly of one group, and how many random histories show each."
    )
    yield Table(shown, caption, digits=4, source="network_effects")
    yield Text(
        "The histories are drawn from one set of faces, so the counts describe this set and are not a test. "
        f"{' '.join(result.choices)} The criterion is midway between a group's mean cosines for old and new "
        "faces. There is no d′ for a range that starts beyond the second memory's eigenvectors. "
        "A tie does not count."
    )


def draw_eigenvectors(result: Result) -> Iterator[Block]:
    (eigenfaces, best, sizes), prediction = result.details, result.tables["network_prediction"]
    first, others = eigenfaces[0], {n: 2 * eigenfaces[n - 1] for n in sorted({2, *best["eigenvector"]} - {1})}
    images = [[*map(stretched, (first, each, first + each, first - each))] for each in others.values()]
    figure = partial(
        mosaic, images, [f"n = {n}" for n in others], ["eigenvector 1", "eigenvector n", "sum", "difference"]
    )
    about_figure = (
        f"Eigenvectors of a memory of {mix(sizes)} faces. Eigenvector n is added and taken away at two "
        "standard deviations of the learned faces."
    )
    about_table = (
        "The share of unlearned faces classed rightly from each eigenvector alone. Those named above were "
        "chosen on the learned faces."
    )
    shown = prediction.pivot(index="category", columns="eigenvector", values="unlearned").reset_index()
    for row in best.to_dict("records"):
        yield Text(
            f"In this set, eigenvector {row['eigenvector']} alone gave the {row['category']} of "
            f"{row['unlearned']:.0%} of unlearned faces, where chance is {row['chance']:.0%}."
        )
    yield Plot("network_eigenvectors", figure, about_figure)
    yield Table(shown, about_table, source="network_prediction")
    yield BesidePaper(1994, Text(_PAPERS_EIGENVECTORS))


DRAWINGS = {
    "recall": draw_recall,
    "cosine": draw_cosine,
    "network effects": draw_effects,
    "eigenvectors": draw_eigenvectors,
}
