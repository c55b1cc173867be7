"""Sections as one self-contained HTML page, with their tables and figures as files beside it."""

import base64
import io
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from jinja2 import Environment, FileSystemLoader
from matplotlib import rc_context

from ...data.results_folder import replace_output
from ...data.tables import table_bytes
from ..wording import LABELS, interval_end, label, number, p_digits
from .blocks import Plot, Section, Table
from .figures import STYLE

_HEADINGS = LABELS | {"ci_low": "95% CI from", "ci_high": "to"}


def write_page(
    file: Path,
    title: str,
    sections: Sequence[Section],
    tables: Mapping[str, pd.DataFrame],
    banners: Sequence[str] = (),
) -> None:
    """Write the page, and `tables/` and `figures/` in its folder, in place of those of its last version."""
    files = {f"tables/{_file_name(name)}.csv": table_bytes(table) for name, table in tables.items()}
    pictures = {}
    for block in (block for section in sections for block in section.blocks):
        if isinstance(block, Plot):
            svg = files[f"figures/{_file_name(block.name)}.svg"] = _svg(block)
            pictures[block] = "data:image/svg+xml;base64," + base64.b64encode(svg).decode()
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent), autoescape=True, trim_blocks=True
    )
    page = environment.get_template("page.html").render(
        title=title, sections=sections, banners=banners, pictures=pictures, layout=_layout
    )
    replace_output(file.parent, files | {file.name: page.encode()})


def _file_name(name: str) -> str:
    """Names may hold a user's group labels."""
    return re.sub(r"[^\w-]", lambda match: f"%{ord(match[0]):02X}", name)


def _svg(plot: Plot) -> bytes:
    svg = io.BytesIO()
    with rc_context(STYLE):
        figure = plot.figure() if callable(plot.figure) else plot.figure
        figure.savefig(svg, format="svg", metadata={"Date": None})
    return svg.getvalue()


def _layout(table: Table) -> dict[str, list]:
    frame = table.frame
    marked = np.zeros(frame.shape, bool) if table.marked is None else table.marked.to_numpy()
    names = [str(name) for name in frame.columns]
    numeric = [
        pd.api.types.is_numeric_dtype(kind) and not pd.api.types.is_bool_dtype(kind) for kind in frame.dtypes
    ]
    rows = [
        list(
            zip(
                (_cell(value, name, table.digits) for value, name in zip(row, names, strict=True)),
                numeric,
                bold,
                strict=True,
            )
        )
        for row, bold in zip(frame.itertuples(index=False), marked, strict=True)
    ]
    headings = [_HEADINGS.get(name, name.replace("_", " ")) for name in names]
    return {"headings": list(zip(headings, numeric, strict=True)), "rows": rows}


def _cell(value: object, column: str, digits: int) -> str:
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if value is None or value is pd.NA or value != value:
        return "–"
    if not isinstance(value, float):
        return label(str(value)) if column == "measure" else str(value)
    if column == "p" or column.endswith("_p"):
        return "< .001" if value < 0.001 else p_digits(value)
    if column in ("ci_low", "ci_high"):
        return interval_end(value, digits)
    return number(value, (0 if value.is_integer() else 1) if column.startswith("df") else digits)
