"""Whether a study has the faces for the designs that power tried."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ...common.errors import FacespaceError
from ...protocols.study import Study
from ...protocols.tasks.base import Protocol
from ...stimuli import labels
from ..session.prepare import Setup
from .power_designs import Replicator


@dataclass(frozen=True)
class _Supposed(Study):
    """A study as it would be with some settings changed."""

    changes: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)  # by protocol

    def protocol(self, name: str) -> Protocol:
        return super().protocol(name).model_copy(update=self.changes.get(name))


def face_shortages(study: Study, designs: Sequence[Replicator]) -> tuple[dict[int, str], list[str]]:
    """A sentence for each number of faces that `check` would refuse, and a caution if it refuses any at all.

    The designs go from the fewest faces to the most.
    """
    first, too_many = designs[0], []
    tried = [getattr(design.protocol, first.setting) for design in reversed(designs)]
    refusal = None
    for count in *tried, first.step(first.protocol):
        changes = {"faces": (), first.setting: count} | first.changes(designs[-1].faces)
        supposed = _Supposed(study.root, study.settings, {each.name: changes for each in first.sessions})
        try:
            setup = Setup.load(supposed, first.sessions[0].name)
        except FacespaceError as error:
            too_many, refusal = [*too_many, count], error
        else:
            return {count: _shortage(setup, first, count) for count in too_many}, []
    return {}, [f"Whether the study has enough faces for these designs could not be checked. {refusal}"]


def _shortage(setup: Setup, design: Replicator, count: int) -> str:
    protocol, faces = setup.protocol, setup.faces.faces
    sexes = [labels.sex(sex) for sex in protocol.sexes]
    usable = faces["group"].isin(setup.groups) & ~faces["average"] & (faces["sex"].isin(sexes) | (not sexes))
    cell = ["group", "sex"] if sexes and design.setting == "faces_per_cell" else ["group"]
    needed = count * (1 + max(each.faces for each in design.sessions))
    uses = ["for practice"] * bool(protocol.practice)
    uses += ["that people meet in the visits' other protocols"] * bool(setup.study.settings.visits)
    besides = f", besides any {' or '.join(uses)}" if uses else ""
    return (
        f"The face set '{protocol.stimuli}' is too small for that design, which needs {needed} faces of each "
        f"{' and '.join(cell)} with every photograph that it shows{besides}. The set has "
        f"{faces.loc[usable].value_counts(cell).min()} where it has fewest."
    )
