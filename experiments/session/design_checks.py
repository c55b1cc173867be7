"""Slips in a design that would run, and give wrong or weak results."""

from collections.abc import Iterator

from ...analysis.screening.sexes import uneven_sexes
from ...common.errors import FacespaceError, listing
from ...data.recording.design import faces_shown
from ...protocols.tasks import task_named
from ...protocols.tasks.base import KeyedProtocol, Protocol
from ...protocols.tasks.declaration import Row
from ...stimuli import labels
from ...stimuli.faceset import FaceSet

FEW_TRIALS = 4  # in a cell, below which a person's score there says little


def check_labels(protocol: Protocol) -> None:
    scale = task_named(protocol.task).scale
    if scale.sides and scale.is_reversed(protocol.model_dump(include={"labels"})["labels"]):
        first, second = scale.sides
        raise FacespaceError(
            f"labels run from {second} to {first}, but the first half are scored as {first}. Turn the list "
            "round. To choose which key means what, set 'keys' in the labels' order, or "
            "'counterbalance_keys'."
        )


def check_images(protocol: Protocol, faces: FaceSet) -> None:
    known = dict.fromkeys(faces.columns["expression"])
    for image in protocol.images_at_any_level:
        if labels.expression(image) not in known:
            raise FacespaceError(
                f"'{protocol.stimuli}' has no photographs with the label '{image}'. It has {listing(known)}. "
                "Name one of those in study_image or test_image, or add the photographs."
            )


def design_cautions(name: str, protocol: Protocol, plan: list[Row], faces: FaceSet) -> Iterator[str]:
    shown = [faces.identities[face] for face in {face for face, _, _ in faces_shown(plan, practice=False)}]
    yield from (f"{caution} Name one sex or both under 'sexes'." for caution in uneven_sexes(name, shown))
    scored = [row for row in plan if row["phase"] == task_named(protocol.task).phases[0]]
    cells = {(row.get("face_group"), *(row[factor] for factor in protocol.within)) for row in scored}
    if protocol.within and len(scored) < FEW_TRIALS * len(cells):
        yield (
            f"In {name}, each person has only {len(scored) // len(cells)} scored trials in each cell of face "
            "group and levels. Use more faces or fewer levels, and find the study's power."
        )
    if any(_hides_keys(settings) for settings in protocol.in_every_cell()):
        yield (
            f"{name} reverses the answers for half of the people, but its instructions are the same for all. "
            "Write {keys} where they name the keys."
        )


def _hides_keys(settings: Protocol) -> bool:
    told = "".join(str(text) for name, text in settings if name.endswith("instructions"))
    return isinstance(settings, KeyedProtocol) and settings.counterbalance_keys and "{keys}" not in told
