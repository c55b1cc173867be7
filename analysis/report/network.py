"""The 1994 study's autoassociative network: its simulations, its figures and its other-race effects."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache, partial

import numpy as np
import pandas as pd

from ...protocols.errors import listing
from ..autoassociator import Autoassociator
from ..dataset import CannotAnalyseError, Dataset
from ..inference import correlation
from ..network import (
    Histories,
    Pool,
    learn_histories,
    load_pool,
    simulations,
    sliding_ranges,
)
from ..structure import Sample
from ..structure_axes import SALIENT, Solution, solve
from .blocks import Block, Caution, Plot, Section, Table, Text, attempt
from .network_effects import effects_section, eigenvectors_section, mix, shrinkage
from .statistics import ALPHA
from .structure_axes import solution_blocks, tally
from .structure_parts import calibration, described, mosaic, stacked, stretched
from .style import GREY, bounded, p_value, panels

Samples = Callable[[], Sequence[Sample]]

_GUIDE = (
    "A memory with a history of mostly own-group faces recalls each face, and the cosine between face and "
    "recall measures how well. There are two such histories with no face in common, and each face is "
    "recalled by one that did not learn it. In the paper the cosine opposed d′ with all eigenvectors "
    "(Simulation 1) and with the first ones (2A), and went with d′ with the later ones (2B)."
)


def sections(data: Dataset, every: Samples, rated: Samples) -> list[Section]:
    pool = cache(lambda: _pool(data))

    @cache
    def histories(majority: str) -> Histories:
        return learn_histories(pool(), majority, data.choices.network, data.rng(f"histories {majority}"))

    def served(found: Sequence[Sample]) -> list[tuple[Sample, Histories]]:
        """Each sample with the histories whose majority is its observers' own group."""
        images, own = pool().faces, {sample.observers: sample.group for sample in found if sample.own}
        if not own:
            raise CannotAnalyseError("The majority is the observers' own face group. Name it in study.yaml.")
        if absent := sorted({face for sample in found for face in sample.table.index.difference(images)}):
            raise CannotAnalyseError(
                f"The face set has no neutral image of an individual for {listing(absent)}."
            )
        return [(sample, histories(own[sample.observers])) for sample in found if sample.observers in own]

    if not {"recognition", "rating"} & {*data.face_sets}:
        lacks = "It needs the images of the recognition or rating sessions, in a study's stimuli folder."
        return [Section("Autoassociative network", lacks=lacks)]
    stages = {
        "recall of unlearned faces": lambda title: _recall(title, served(every()), data),
        "the cosine among the ratings": lambda title: _components(title, served(rated()), data),
        "other-race effects": lambda title: effects_section(title, pool(), data),
        "what the eigenvectors code": lambda title: eigenvectors_section(title, pool(), data),
    }
    return [attempt(title := f"Network: {name}", partial(build, title)) for name, build in stages.items()]


def _pool(data: Dataset) -> Pool:
    task = "recognition" if "recognition" in data.face_sets else "rating"
    return load_pool(data.face_sets[task], set(data.task(task)["face_group"].unique()))


def _available(histories: Histories, data: Dataset) -> dict[str, tuple[int, int] | None]:
    every = simulations(data.choices.network)
    return {name: span for name, span in every.items() if span is None or span[1] <= histories.rank}


def _beyond_rank(histories: Histories, data: Dataset) -> list[Caution]:
    return [
        Caution(
            f"Simulation {name} was not computed. It takes eigenvectors {span[0]}–{span[1]}, and a "
            f"history of {mix(histories.sizes)} faces has {histories.rank}. "
            f"Add faces, or lower range_{name.lower()}."
        )
        for name, span in simulations(data.choices.network).items()
        if span and name not in _available(histories, data)
    ]


def _recall(title: str, served: Sequence[tuple[Sample, Histories]], data: Dataset) -> Section:
    choices, notes, faces, rows = data.choices.network, [], [], []
    for sample, histories in served:
        cosines = {name: histories.cosines(span) for name, span in _available(histories, data).items()}
        if sample.own:
            notes += shrinkage(histories.pool, sample.group, data) + _beyond_rank(histories, data)
            columns = {f"cosine_{name.lower()}": each for name, each in cosines.items()}
            keys = {"observer_group": sample.observers, "majority": sample.group}
            faces.append((keys, histories.table().assign(**columns).reset_index()))
        for name, each in cosines.items():
            values = each.loc[sample.table.index]
            row = {"simulation": name, "mean_cosine": values.mean(), "sd": values.std()}
            rows += [(sample, row | _with_d_prime(sample, each))] if len(values) else []
    frame = pd.DataFrame(sample.keys | row for sample, row in rows)
    shown = pd.DataFrame({"": described(sample)} | row for sample, row in rows)
    caption = "Cosines of the analysed faces, and their correlation (r) with d′."
    blocks = [
        *calibration(data),
        *dict.fromkeys(notes),
        Text(_GUIDE),
        Table("network_by_face", stacked(faces)),
        *([Table("network_cosines", frame, caption, shown, digits=3)] if rows else []),
        *_sliding(served, data),
        _recalls(served[0][1], data),
    ]
    ranges = " and ".join(f"{a}–{b}" for a, b in (choices.range_2a, choices.range_2b))
    mixes = " or ".join(dict.fromkeys(mix(histories.sizes) for _, histories in served))
    choice = (
        f"Two autoassociators each learned {mixes} faces by the {choices.rule.title()} rule, and recalled "
        f"faces that they had not learned. Simulations 2A and 2B take eigenvectors {ranges}."
    )
    related = [(sample, row) for sample, row in rows if row["simulation"] == "1" and "r" in row]
    findings = [
        f"{described(sample)} that the network recalled better had a {'lower' if row['r'] < 0 else 'higher'} "
        f"d′ (r = {bounded(row['r'])}, {p_value(row['p'])})."
        for sample, row in related
        if row["p"] < ALPHA
    ]
    if unrelated := len(related) - len(findings):
        where = f"In {unrelated} of {len(related)} comparisons, how" if findings else "How"
        findings.append(f"{where} well the network recalled a face was not reliably related to its d′.")
    return Section(title, blocks, findings, choices=[choice])


def _with_d_prime(sample: Sample, cosines: pd.Series) -> dict[str, float]:
    if "d_prime" in sample.variables:
        with suppress(CannotAnalyseError):
            result = correlation(cosines.loc[sample.table.index], sample.table["d_prime"])
            return result.row() if np.isfinite(result.r) else {}
    return {}


def _sliding(served: Sequence[tuple[Sample, Histories]], data: Dataset) -> list[Block]:
    cosines, lines = cache(Histories.cosines), []
    for sample, histories in served:
        rows = [
            {"first": first, "last": last} | found
            for first, last in sliding_ranges(histories.rank, data.choices.network)
            if (found := _with_d_prime(sample, cosines(histories, (first, last))))
        ]
        lines += [(sample, pd.DataFrame(rows))] if rows else []
    if not lines:
        return [Text("The cosine's relation to d′ needs at least 4 faces answered both as old and as new.")]
    figure, (axes,) = panels(size=(6.4, 3.4))
    axes.axhline(0, color=GREY, linewidth=0.8)
    for sample, line in lines:
        axes.plot(line["first"], line["r"], "-" if sample.own else "--")
    axes.set(xlabel="First eigenvector of the range", ylabel="r of the cosine with d′", ylim=(-1, 1))
    axes.legend(axes.lines[1:], [described(sample) for sample, _ in lines], ncols=2, fontsize=8)
    caption = f"The cosine's relation to d′ as a range of {lines[0][1]['last'].iloc[0]} eigenvectors slides."
    return [
        Plot("network_sliding", figure, caption),
        Table("network_sliding", stacked((sample.keys, line) for sample, line in lines)),
    ]


def _recalls(histories: Histories, data: Dataset) -> Plot:
    pool, spans = histories.pool, _available(histories, data)
    memory = Autoassociator(pool.pixels[histories.learned[0]], data.choices.network.rule)
    shown = [np.flatnonzero((pool.group == group) & (histories.recalled_by == 0))[0] for group in pool.counts]
    recalls = [map(stretched, memory.recall(pool.pixels[shown], span)) for span in spans.values()]
    headings = [f"{name}: {span[0]}–{span[1]}" if span else f"{name}: all" for name, span in spans.items()]
    figure = mosaic(
        list(zip(pool.pixels[shown], *recalls, strict=True)), list(pool.faces[shown]), ["face", *headings]
    )
    caption = (
        f"Unlearned faces, and their recalls by a history of {mix(histories.sizes)} faces in each "
        "simulation, as in the paper's Figure 2. Each recall is stretched from black to white."
    )
    return Plot("network_recalls", figure, caption)


def _components(title: str, served: Sequence[tuple[Sample, Histories]], data: Dataset) -> Section:
    solutions, notes = [], [note for _, histories in served for note in _beyond_rank(histories, data)]
    for name, span in simulations(data.choices.network).items():
        for sample, histories in served:
            if name in _available(histories, data):
                try:
                    solutions.append(solve(sample, data, name, histories.cosines(span)))
                except CannotAnalyseError as error:
                    notes.append(Caution(f"{described(sample)}. {error}"))
    notes = list(dict.fromkeys(notes))
    if not solutions:
        raise CannotAnalyseError(" ".join(note.text for note in notes))
    text = "Each simulation's cosine joins the human measures in a principal components analysis of its own."
    if data.simulated:
        text += " Simulated responders are not tuned to the paper's findings about the cosine."
    blocks = [*calibration(data), *notes, Text(text), *solution_blocks(solutions, "network_pca")]
    closest = [sentence for each in solutions if (sentence := _closest_to_d_prime(each))]
    return Section(title, blocks, [*tally(solutions), *closest])


def _closest_to_d_prime(solution: Solution) -> str | None:
    """The paper's claim that the network tells more of own-group accuracy than any rating does."""
    sample, sizes = solution.sample, solution.loadings.abs()
    if not (solution.analysis == "1" and sample.own and sample.questions and "d_prime" in sample.variables):
        return None
    on_axis = sizes[str(sizes.loc["d_prime"].idxmax())].loc[[*sample.questions, "cosine"]]
    what = f"{on_axis.idxmax()} loaded most" if on_axis.max() >= SALIENT else "none loaded"
    return (
        f"{described(sample)}: of the cosine and the ratings, {what} on the axis of d′. "
        "In the paper, the cosine loaded most."
    )
