"""A figure that is drawn once looks as matplotlib's own drawing does, at a journal's width."""

import io
import re

import numpy as np
import pandas as pd
import pytest
from matplotlib import rc_context
from matplotlib.colors import to_rgb
from matplotlib.text import Text
from PIL import Image

from facespace.analysis.findings import Finding, Verdict
from facespace.analysis.report import models
from facespace.analysis.report.blocks import Plot
from facespace.analysis.report.face_space.shared import draw_matrix
from facespace.analysis.report.figures import OTHER, OWN, STYLE, face_looks, legend, panels
from facespace.analysis.report.layout.forest import forest
from facespace.analysis.report.layout.parts import Stage, parts_of
from facespace.analysis.report.layout.recording import recorded
from facespace.analysis.report.layout.saving import pictures
from facespace.analysis.results import Result

GROUPS = ["Young adults from Western Australia", "Middle-aged", "Older adults in care", "$5 children$"]


def crowded():
    figure, (lines, matrix) = panels(2)
    for place, look in enumerate(face_looks(GROUPS, GROUPS[1]).values()):
        lines.errorbar([0, 1, 2], [place, 1, 9], 0.4, **look)
    lines.set(ylim=(0, 5), ylabel="Clipped at 5")
    faces = pd.Series(np.repeat(GROUPS, 2))
    draw_matrix(matrix, pd.DataFrame(np.tri(8) * np.arange(1, 9)), faces, GROUPS[1], "What the shades mean")
    legend(figure, [lines])
    return figure


def test_each_format_is_what_matplotlib_would_draw(drawn):
    saved = pictures(Plot("crowded", crowded, ""))
    with rc_context(STYLE):
        crowded().savefig(direct := io.BytesIO(), format="png", dpi=300)
    ours, theirs = (Image.open(file) for file in (io.BytesIO(saved["png"]), direct))
    assert (ours.mode, round(ours.info["dpi"][0]), round(ours.width / 300 * 25.4)) == ("RGB", 300, 175)
    coarse = [np.asarray(each.convert("L").reduce(24), float) for each in (ours, theirs)]
    assert np.abs(coarse[0] - coarse[1]).max() < 60 and np.abs(coarse[0] - coarse[1]).mean() < 2
    assert b"What the shades mean</text>" in saved["svg"] and b"$5 children$ faces" in saved["svg"]
    assert re.search(rb"/MediaBox \[ 0 0 496\.06", saved["pdf"])  # 175 mm in points


def test_the_stamp_is_on_the_figure_and_the_same_figure_gives_the_same_files(drawn):
    first, second = (pictures(Plot("", lambda: panels()[0], ""), stamp="Simulated data") for _ in range(2))
    assert first == second and b"Simulated data</text>" in first["svg"]
    assert round(Image.open(io.BytesIO(first["png"])).width / 300 * 25.4) == 85


def test_long_names_stay_on_the_figure_and_off_each_other():
    with rc_context(STYLE):
        recorded(figure := crowded(), 300)
        texts = [
            *figure.legends[0].findobj(Text),
            *figure.axes[1].get_yticklabels(),
            *figure.axes[1].get_xticklabels(),
        ]
        boxes = [each.get_window_extent() for each in texts if each.get_text()]
        assert all(figure.bbox.contains(*corner) for box in boxes for corner in box.get_points())
        assert [box.count_overlaps(boxes) for box in boxes] == [1] * 12
        assert not figure.legends[0].get_window_extent().count_overlaps([each.bbox for each in figure.axes])


def test_each_observer_group_has_its_own_panels_of_the_models():
    keys = {"observer_group": [*"XYZ"], "face_group": [*"ABCD"], "measure": ["hits", "false_alarms"]}
    table = pd.MultiIndex.from_product(keys.values(), names=[*keys]).to_frame(index=False)
    table = table.assign(r=table.index / 100, ci_high=1, ceiling_low=0.5, ceiling_high=0.6)
    table = table.assign(images="neutral", predictor="gcm", representation="pixels")
    figure = models._figure(table)
    assert [axes.get_title()[0] for axes in figure.axes] == [*"XXYYZZ"]
    assert [each.get_text() for each in figure.legends[0].texts] == [f"{group} faces" for group in "ABCD"]
    assert [bars[0].get_xdata()[0] for bars in figure.axes[3].containers] == [0.09, 0.11, 0.13, 0.15]


def test_face_groups_differ_without_colour():
    looks = face_looks(GROUPS, GROUPS[2])
    assert next(iter(looks)) == GROUPS[2]
    assert (
        len({look["marker"] for look in looks.values()})
        == len({look["linestyle"] for look in looks.values()})
        == 4
    )
    own, other = (np.dot(to_rgb(colour), (0.299, 0.587, 0.114)) for colour in (OWN, OTHER))
    assert other - own > 0.3


def test_the_forest_puts_each_finding_in_proportion_and_fills_the_reliable():
    tests = [(0.4, Verdict.SUPPORTED), (-0.2, Verdict.OPPOSITE), (0.1, Verdict.NOT_SHOWN)]
    findings = [
        Finding(
            finding="own_group_advantage",
            verdict=verdict,
            text="So.",
            estimate=x,
            ci_low=x - 0.15,
            ci_high=x + 0.15,
        )
        for x, verdict in tests
    ]
    with rc_context(STYLE):
        rules, bars, filled, empty = (
            forest(parts_of([Stage(Result("", findings=findings), [])])).figure().axes[0].lines
        )
    zero = rules.get_xdata()[0]
    unit = (filled.get_xdata()[0] - zero) / 0.4
    assert [*filled.get_xdata(), *empty.get_xdata()] == pytest.approx([zero + unit * x for x, _ in tests])
    assert bars.get_xdata()[:2] == pytest.approx([zero + unit * 0.25, zero + unit * 0.55]) and unit > 0
    assert empty.get_markerfacecolor() == "white"
