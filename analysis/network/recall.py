"""How well the network recalls each face, and how that goes with people's judgements of it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from ...common.errors import CannotAnalyseError, listing
from ..basis import WITHHELD
from ..dataset import Dataset
from ..findings import Claim, Finding, no_basis, tested
from ..models.autoassociator import Autoassociator
from ..ratings.axes import SALIENT, Solution, solve
from ..ratings.by_face import FaceTable, face_tables, rated_tables
from ..ratings.components import Solved, no_axes, solution_tables
from ..ratings.relations import shared_findings
from ..results import Result, filled, stacked
from ..stats.basic import Correlation, correlation
from ..wording import bounded, p_value
from .histories import (
    Histories,
    learn_histories,
    mix,
    pool_of,
    shrinkage,
    simulations,
    sliding_ranges,
    too_short,
)

Served = list[tuple[FaceTable, Histories]]


class Recalled(NamedTuple):
    cosines: pd.DataFrame
    sliding: list[tuple[FaceTable, pd.DataFrame]]
    sizes: dict[str, int]  # of the history that made the examples
    examples: dict[str, dict[str, np.ndarray]]  # by face: the face itself, and its recall in each simulation


def _histories(data: Dataset) -> Callable[[str], Histories]:
    pool, options = data.shared(pool_of), data.options.network
    return cache(lambda majority: learn_histories(pool, majority, options, data.rng(f"histories {majority}")))


def _served(found: Sequence[FaceTable], data: Dataset) -> Served:
    """Each table with the histories whose majority is its observers' own group."""
    images = data.shared(pool_of).faces
    own = {sample.observers: sample.group for sample in found if sample.own}
    if not own:
        raise CannotAnalyseError(
            "The network's majority is the observers' own face group, so it needs observers who have just "
            "one, and saw its faces. Name it in study.yaml."
        )
    if absent := sorted({face for sample in found for face in sample.table.index.difference(images)}):
        raise CannotAnalyseError(f"The face set has no neutral image of an individual for {listing(absent)}.")
    histories = data.shared(_histories)
    return [(sample, histories(own[sample.observers])) for sample in found if sample.observers in own]


def _available(histories: Histories, data: Dataset) -> dict[str, tuple[int, int] | None]:
    every = simulations(data.options.network)
    return {name: span for name, span in every.items() if span is None or span[1] <= histories.rank}


def _beyond_rank(served: Served, data: Dataset) -> Iterator[str]:
    """A note for each simulation that some history is too small for."""
    for name, span in simulations(data.options.network).items():
        small = {sample.observers: each.rank for sample, each in served if span and span[1] > each.rank}
        if span and small:
            whose = f" for {listing(small)} observers" * any(
                each.observers not in small for each, _ in served
            )
            yield (
                f"Simulation {name} was not computed{whose}. It takes eigenvectors {span[0]}–{span[1]}, and "
                f"the face set allows a history with only {max(small.values())}. Add faces, or lower "
                f"range_{name.lower()}."
            )


def recall_stage(title: str, data: Dataset) -> Result:
    served = _served(data.shared(face_tables), data)
    options, notes, faces, rows = data.options.network, [], [], []
    for sample, histories in served:
        cosines = {name: histories.cosines(span) for name, span in _available(histories, data).items()}
        if sample.own:
            notes += shrinkage(histories.pool, sample.group, options)
            columns = {f"cosine_{name.lower()}": each for name, each in cosines.items()}
            keys = {"observer_group": sample.observers, "majority": sample.group}
            faces.append((keys, histories.table().assign(**columns).reset_index()))
        for name, each in cosines.items():
            values = each.loc[sample.table.index]
            row = {"simulation": name, "mean_cosine": values.mean(), "sd": values.std()}
            rows += [(sample, row | _with_d_prime(sample, values.to_numpy()))] if len(values) else []
    sizes = {sample: histories.sizes for sample, histories in served}
    frame = pd.DataFrame(sample.keys | row for sample, row in rows)
    shown = pd.DataFrame({"": str(sample), "history": mix(sizes[sample])} | row for sample, row in rows)
    ranges = " and ".join(f"{a}–{b}" for a, b in (options.range_2a, options.range_2b))
    mixes = " or ".join(dict.fromkeys(mix(histories.sizes) for _, histories in served))
    choice = (
        f"Two autoassociators each learned {mixes} faces by the {options.rule.title()} rule, and recalled "
        f"faces that they had not learned. Simulations 2A and 2B take eigenvectors {ranges}. "
        "Each face was its upright neutral image, in grey, whatever people were shown."
    )
    related = [(sample, row) for sample, row in rows if row["simulation"] == "1" and "r" in row]
    sliding, example = _sliding(served, data), served[0][1]
    tables = filled(
        network_by_face=stacked(faces),
        network_cosines=frame,
        network_sliding=stacked((sample.keys, line) for sample, line in sliding),
    )
    findings = [
        _recall_finding(sample, Correlation(row["r"], row["n"]), sizes[sample]) for sample, row in related
    ]
    details = Recalled(shown, sliding, example.sizes, _examples(example, data))
    cautions = [*dict.fromkeys(notes), *_beyond_rank(served, data)]
    return Result(title, tables, findings, cautions, choices=[choice], drawing="recall", details=details)


def _recall_finding(sample: FaceTable, test: Correlation, sizes: dict[str, int]) -> Finding:
    if cause := too_short(sizes):
        return no_basis(
            "network_recall", f"{sample}. {cause}", observer_group=sample.observers, measure="d_prime"
        )
    claim = Claim(
        f"{sample} that the network recalled better had",
        "a higher",
        "a lower",
        "no reliably higher or lower",
        "no testable",
        f" d′ (r = {bounded(test.r)}, {p_value(test.p)}).",
    )
    return tested("network_recall", test, claim, -1, observer_group=sample.observers, measure="d_prime")


def _with_d_prime(sample: FaceTable, cosines: np.ndarray) -> dict[str, float]:
    if "d_prime" in sample.variables:
        with suppress(CannotAnalyseError):
            result = correlation(cosines, sample.table["d_prime"].to_numpy())
            return result.row() if np.isfinite(result.r) else {}
    return {}


def _sliding(served: Served, data: Dataset) -> list[tuple[FaceTable, pd.DataFrame]]:
    lines = []
    for sample, histories in served:
        ranges = sliding_ranges(histories.rank, data.options.network)
        cosines = histories.cosines_by_range(ranges)[histories.pool.faces.get_indexer(sample.table.index)]
        rows = [
            {"first": first, "last": last} | found
            for (first, last), column in zip(ranges, cosines.T, strict=True)
            if (found := _with_d_prime(sample, column))
        ]
        lines += [(sample, pd.DataFrame(rows))] if rows else []
    return lines


def _examples(histories: Histories, data: Dataset) -> dict[str, dict[str, np.ndarray]]:
    pool, spans = histories.pool, _available(histories, data)
    memory = Autoassociator(pool.pixels[histories.learned[0]], data.options.network.rule)
    shown = [np.flatnonzero((pool.group == group) & (histories.recalled_by == 0))[0] for group in pool.counts]
    images = {"face": pool.pixels[shown]} | {
        f"{name}: {span[0]}–{span[1]}" if span else f"{name}: all": memory.recall(pool.pixels[shown], span)
        for name, span in spans.items()
    }
    return {
        face: {name: each[row] for name, each in images.items()} for row, face in enumerate(pool.faces[shown])
    }


def cosine_stage(title: str, data: Dataset) -> Result:
    served = _served(rated_tables(data), data)
    solutions, lacking = [], {}
    for name, span in simulations(data.options.network).items():
        for sample, histories in served:
            if name in _available(histories, data):
                try:
                    solution = solve(sample, data, name, histories.cosines(span))
                    solutions.append(replace(solution, doubt=too_short(histories.sizes) or solution.doubt))
                    cause = solutions[-1].doubt
                except CannotAnalyseError as error:
                    cause = str(error)
                if cause:
                    lacking.setdefault(sample, no_axes(sample, cause, "cosine"))
    founded = [each for each in solutions if not each.doubt]
    closest = [text for each in founded if (text := _closest_to_d_prime(each))]
    return Result(
        title,
        solution_tables(solutions, "network_pca"),
        [*lacking.values(), *shared_findings(solutions)],
        [*_beyond_rank(served, data)],
        drawing="cosine" if founded else WITHHELD,
        details=(Solved(founded, None, data.simulated), closest),
    )


def _closest_to_d_prime(solution: Solution) -> str | None:
    """A description, beside the paper's claim that the network tells more of accuracy than any rating."""
    sample, sizes = solution.sample, solution.loadings.abs()
    if not (solution.analysis == "1" and sample.own and sample.questions and "d_prime" in sample.variables):
        return None
    on_axis = sizes[str(sizes.loc["d_prime"].idxmax())].loc[[*sample.questions, "cosine"]]
    what = f"{on_axis.idxmax()} loaded most" if on_axis.max() >= SALIENT else "none loaded"
    return (
        f"In this sample of {sample}, of the cosine and the ratings, {what} on the axis of d′. "
        "In the paper, the cosine loaded most."
    )
