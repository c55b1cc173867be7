"""A result that has no basis, whose figures and tables would only mislead."""

from collections.abc import Iterator

from ...basis import WITHHELD
from ...results import Result
from ..blocks import Block, Text


def draw_withheld(result: Result) -> Iterator[Block]:
    if result.tables:
        files = ", ".join(f"{name}.csv" for name in result.tables)
        yield Text(f"The numbers are not shown here. They are in {files}, for checking and not for quoting.")


DRAWINGS = {WITHHELD: draw_withheld}
