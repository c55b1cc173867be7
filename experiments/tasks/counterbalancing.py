"""Who a plan is for, and how their trials are dealt to a design's cells and put in order."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from math import lcm
from typing import Self, TypeVar

import numpy as np

from ...protocols.factors import Cell, cells
from ...protocols.tasks.base import Protocol
from ...protocols.tasks.declaration import Row

T = TypeVar("T")


def shuffled(items: list, rng: np.random.Generator) -> list:
    return [items[index] for index in rng.permutation(len(items))]


@dataclass(frozen=True)
class Assignment:
    groups: tuple[str, ...]  # the study's face groups
    seed: int  # the study's: it fixes what participants share, such as faces and lists
    slot: int  # this person's place in the counterbalancing, from 0
    rng: np.random.Generator  # this person's own orders
    renamed: Mapping[str, str] = field(default_factory=dict)
    met: frozenset[str] = frozenset()  # faces that people know from another protocol, and are left out
    lacking: frozenset[str] = frozenset()  # faces without a photograph that the protocol shows
    within: Sequence[Cell] = ({},)  # the within factors' cells, in the order of this person's deal
    blocks: Sequence[Cell] = ({},)  # the blocked factors' cells, in this person's order
    keys_reversed: bool = False

    def first_name(self, group: str) -> str:
        """Faces are drawn by this name, so that renaming a group changes none of them."""
        return next((old for old, new in self.renamed.items() if new == group), group)

    def block_order(self, turn: int) -> tuple[str, ...]:
        """A row of a cyclic Latin square."""
        turn %= len(self.groups)
        return self.groups[turn:] + self.groups[:turn]

    def crossed(self, protocol: Protocol, conditions: int) -> Self:
        """Take the factors' part out of the slot, and leave the part for a task with so many conditions.

        The slot is read as digits: the turn of the cells, the order of the blocks, the order of the keys, and
        the task's condition. Each is shifted by those before it, so that neighbours differ in all of them.
        """
        within, blocks = cells(protocol.within), _blocked_cells(protocol)
        rest, turn = divmod(self.slot, len(within))
        rest, order = divmod(rest, len(blocks))
        rest, side = divmod(rest, protocol.key_orders)
        shift = turn + order + side
        return replace(
            self,
            slot=rest - rest % conditions + (rest + shift) % conditions,
            within=within[turn:] + within[:turn],
            blocks=[blocks[(place + turn + order) % len(blocks)] for place in _williams(len(blocks))],
            keys_reversed=bool(shift % protocol.key_orders),
        )

    def deal(self, strata: Iterable[Sequence[T]]) -> dict[T, Cell]:
        """A cell for each item. A stratum needs one order for everybody, or the cells would not rotate."""
        count = len(self.within)
        return {item: self.within[place % count] for items in strata for place, item in enumerate(items)}

    def sample(self, items: Sequence[T]) -> dict[T, Cell]:
        """Cells for a few practice items, which show every level of every factor as soon as they can."""
        levels = {factor: [*dict.fromkeys(cell[factor] for cell in self.within)] for factor in self.within[0]}
        return {
            item: {factor: each[place % len(each)] for factor, each in levels.items()}
            for place, item in enumerate(items)
        }

    def in_blocks(self, rows: list[Row], groups: Sequence[str] = ()) -> list[list[Row]]:
        """The rows of each numbered block: by the blocked factors, and within those by any face groups."""
        blocks = [cell | {"face_group": group} for cell in self.blocks for group in groups] or self.blocks
        return [
            [row | {"block": number} for row in rows if block.items() <= row.items()]
            for number, block in enumerate(blocks, start=1)
        ]

    def arrange(self, rows: list[Row], groups: Sequence[str] = ()) -> list[Row]:
        """The rows in their blocks, and in random order within each."""
        return [row for block in self.in_blocks(rows, groups) for row in shuffled(block, self.rng)]


def between_cell(protocol: Protocol, slot: int) -> Cell:
    """The levels of the between factors, which take turns from one slot to the next."""
    between = cells(protocol.between)
    return between[slot % len(between)]


def whole_round(protocol: Protocol, conditions: Iterable[int]) -> int:
    """The people in one round, given the task's own conditions in each cell of the between factors."""
    between = cells(protocol.between)
    each = (protocol.at(cell).key_orders * count for cell, count in zip(between, conditions, strict=True))
    return len(between) * len(cells(protocol.within)) * len(_blocked_cells(protocol)) * lcm(*each)


def _blocked_cells(protocol: Protocol) -> list[Cell]:
    return cells({factor: protocol.within[factor] for factor in protocol.blocked})


def _williams(count: int) -> list[int]:
    """0, 1, -1, 2, -2, ...: with an even count, each block then follows each other equally often."""
    return [(place + 1) // 2 * (1 if place % 2 else -1) for place in range(count)]
