"""The leading findings as a forest plot."""

import math
from collections.abc import Sequence
from functools import partial
from textwrap import shorten

import numpy as np
from matplotlib.figure import Figure

from ...findings import Finding
from ...wording import interval_end, label, number
from ..blocks import Plot
from ..figures import GREY, OWN, PAGE, wrapped
from .parts import Part, reliable

MOST_ROWS = 16
_LINE = 0.135  # inches
_ZERO, _REACH, _WORDS = 4.75, 0.8, 3.8  # inches: where 0 is, half the width of a scale, and that of a label

Scales = dict[tuple[Part, str], list[Finding]]  # the findings of a part that are in one unit


def forest(parts: Sequence[Part]) -> Plot | None:
    tested = [
        (part, each)
        for part in parts
        for question in part.questions
        for each in question
        # A crossover only repeats the numbers of one group's advantage.
        if np.isfinite([each.estimate, each.ci_low, each.ci_high]).all() and each.finding != "crossover"
    ]
    scales: Scales = {}
    for part, each in tested[:MOST_ROWS]:
        unit = "correlation" if " with " in each.measure else label(each.measure).replace("_", " ")
        scales.setdefault((part, unit), []).append(each)
    caption = (
        f"The {f'first {MOST_ROWS} ' * (len(tested) > MOST_ROWS)}leading findings, with 95% intervals. "
        "Filled points are reliable. Each measure has a scale of its own, and a difference between face "
        "groups is own less other."
    )
    return Plot("findings", partial(_figure, scales), caption) if len(tested) > 1 else None


def _rounded_up(value: float) -> float:
    unit = 10 ** math.floor(math.log10(value))
    return unit * next(step for step in (1, 1.5, 2, 3, 4, 5, 6, 8, 10) if step * unit >= value)


def _figure(scales: Scales) -> Figure:
    """On one pair of axes in inches, since a pair for each scale would take many times as long to draw."""
    figure = Figure()
    axes = figure.add_axes((0, 0, 1, 1))
    y, rules, bars, points = 0.05, [], [], {True: [], False: []}
    headed = None
    for (part, unit), findings in scales.items():
        if part is not headed:
            headed, title = part, wrapped(part.title, PAGE - 1)
            axes.text(0.05, y, title, va="top", weight="bold")
            y += _LINE * (title.count("\n") + 1)
        top = y
        largest = max(abs(end) for each in findings for end in (each.ci_low, each.ci_high))
        reach = _rounded_up(largest or 1)
        for each in findings:
            words = wrapped(shorten(part.gist(each)[0], 220, placeholder="…"), _WORDS)
            height = _LINE * (words.count("\n") + 1.4)
            low, x, high = _ZERO + _REACH / reach * np.array([each.ci_low, each.estimate, each.ci_high])
            middle, ends = y + height / 2, ", ".join(map(interval_end, (each.ci_low, each.ci_high)))
            axes.text(0.15, middle, words, va="center", size=7.5)
            axes.text(
                PAGE - 0.05, middle, f"{number(each.estimate)} [{ends}]", ha="right", va="center", size=7.5
            )
            bars += [(low, middle), (high, middle), (math.nan,) * 2]
            points[reliable(each)].append((x, middle))
            y += height
        rules += [(_ZERO, top), (_ZERO, y), (math.nan,) * 2]
        rules += [(_ZERO - _REACH, y), (_ZERO + _REACH, y), (math.nan,) * 2]
        for side in (-1, 0, 1):
            tick = f"{side * reach:zg}".replace("-", "−")
            axes.text(_ZERO + side * _REACH, y + 0.02, tick, ha="center", va="top", size=6.5, color=GREY)
        axes.text(
            PAGE - 0.05,
            y - 0.03,
            shorten(unit, 22, placeholder="…"),
            ha="right",
            va="top",
            size=6.5,
            color=GREY,
        )
        y += 1.3 * _LINE
    axes.plot(*np.transpose(rules), color=GREY, linewidth=0.6)
    axes.plot(*np.transpose(bars), color=OWN)
    for filled, some in points.items():
        axes.plot(*np.reshape(some, (-1, 2)).T, "o", color=OWN, markerfacecolor=OWN if filled else "white")
    axes.set(xlim=(0, PAGE), ylim=(y + 0.15, 0))
    axes.set_axis_off()
    figure.set_size_inches(PAGE, y + 0.15)
    return figure
