"""What the recognition test and the ratings share: single faces, in blocks and paced."""

from ...protocols.tasks.base import PacedProtocol
from ...protocols.tasks.declaration import Row
from ..steps import Ask, Trial
from .counterbalancing import Assignment
from .selection import picture, shown_as


def group_orders(protocol: PacedProtocol, groups: tuple[str, ...]) -> int:
    return len(groups) if protocol.order == "blocked" else 1


def group_order(protocol: PacedProtocol, assignment: Assignment, turn: int) -> tuple[str, ...]:
    """The face groups in the order of their blocks, or none where they are mixed."""
    return assignment.block_order(turn) if protocol.order == "blocked" else ()


def order_column(order: tuple[str, ...]) -> Row:
    return {"block_order": " > ".join(order) or "mixed"}


def judged(protocol: PacedProtocol, row: Row) -> Row:
    """The row, with the photograph that is judged at its levels."""
    settings = protocol.at(row)
    return row | shown_as(settings.test_image, settings.rotation)


def paced_trial(
    settings: PacedProtocol, rows: list[Row], asks: tuple[Ask, ...], in_turn: bool = False
) -> Trial:
    return Trial(
        tuple(rows),
        (picture(rows[0]),),
        settings.blank,
        asks,
        in_turn,
        settings.fixation,
        settings.duration,
        settings.response_gap if settings.pace == "fixed" else None,
    )
