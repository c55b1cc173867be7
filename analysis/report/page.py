"""One self-contained HTML page, with its tables and figures as files beside it."""

import base64
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
from jinja2 import Environment, FileSystemLoader

from ...data.results_folder import replace_output
from ...data.tables import table_bytes
from .blocks import BesidePaper, Block, Plot, Section, Table
from .layout.grid import grid
from .layout.saving import Pictures, file_name, pictures
from .paper.text import styled

_SCREEN_DPI = 150  # for pages that no journal will print
_TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).parent / "layout"), autoescape=True, trim_blocks=True
)


class _Embedded(NamedTuple):
    address: str
    inches: float


def write_page(
    file: Path,
    title: str,
    sections: Sequence[Section],
    tables: Mapping[str, pd.DataFrame],
    banners: Sequence[str] = (),
) -> None:
    """Write the page, and `tables/` and `figures/` in its folder, in place of those of its last version."""
    blocks = (block for section in sections for block in section.blocks)
    saved = {plot: pictures(plot, ["svg"], dpi=_SCREEN_DPI) for plot in plots_in(blocks)}
    page = rendered("base.html", tables, saved, title=title, sections=sections, banners=banners)
    replace_output(file.parent, files_beside(tables, saved) | {file.name: page})


def plots_in(blocks: Iterable[Block]) -> Iterator[Plot]:
    unwrapped = (each.block if isinstance(each, BesidePaper) else each for each in blocks)
    return (each for each in unwrapped if isinstance(each, Plot))


def files_beside(tables: Mapping[str, pd.DataFrame], saved: Pictures) -> dict[str, bytes]:
    files = {_table_path(name): table_bytes(table) for name, table in tables.items()}
    return files | {_figure_path(plot, kind): saved[plot][kind] for plot in saved for kind in saved[plot]}


def rendered(template: str, tables: Mapping[str, pd.DataFrame], saved: Pictures, **context: Any) -> bytes:
    def files_of(block: Plot | Table) -> list[str]:
        if isinstance(block, Plot):
            return [_figure_path(block, kind) for kind in saved[block]]
        return [_table_path(name) for name in tables if name == block.source or tables[name] is block.frame]

    def embedded(plot: Plot) -> _Embedded:
        svg = saved[plot]["svg"]
        points = float(re.findall(rb'width="([\d.]+)pt"', svg[:1000])[0])
        return _Embedded("data:image/svg+xml;base64," + base64.b64encode(svg).decode(), round(points / 72, 2))

    helpers = {"grid": grid, "styled": styled, "files_of": files_of, "embedded": embedded}
    context = {"numbers": {}, "table_path": _table_path} | helpers | context
    return _TEMPLATES.get_template(template).render(context).encode()


def _table_path(name: str) -> str:
    return f"tables/{file_name(name)}.csv"


def _figure_path(plot: Plot, kind: str) -> str:
    return f"figures/{file_name(plot.name)}.{kind}"
