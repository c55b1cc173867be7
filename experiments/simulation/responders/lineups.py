"""What the power designs of choice and matching share."""

from math import lcm, nan
from typing import Any, ClassVar

from ....analysis.stats.contrasts import FEWEST_FACES
from ....common.errors import FacespaceError
from ....protocols.factors import cells
from ....protocols.tasks.declaration import Row
from ....protocols.tasks.lineups import JOINER
from ..power_designs import Replicator


class LineupDesign(Replicator):
    setting = "faces_per_cell"
    rates: ClassVar[int]  # those that the analysis takes from the lineups' df

    @property
    def most_df(self) -> float:
        lineups = len({*self.shown[0]})
        return lineups - self.rates if lineups >= 2 * FEWEST_FACES else nan  # with fewer, nothing is claimed

    @classmethod
    def step(cls, protocol: Any) -> int:
        if protocol.trial_list:
            raise FacespaceError(
                "power varies the number of faces, which a trial_list fixes. Copy the protocol with "
                "faces_per_cell in its place, set to give as many trials, and run power on the copy."
            )
        return lcm(*(each.lineup_size for each in protocol.in_every_cell())) * len(cells(protocol.within))

    def spare_faces(self, practice_trials: int) -> int:
        return practice_trials * max(each.lineup_size for each in self.protocol.in_every_cell())

    def scored(self, rows: list[Row]) -> list[Row]:
        """A lineup counts as one face, as it does in the analysis."""
        return [row | {"face": row["lineup"].split(JOINER)[0]} for row in super().scored(rows)]
