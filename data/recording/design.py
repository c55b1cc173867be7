"""A design: all that sessions must share to be pooled unasked."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from hashlib import sha256
from typing import Any, Self

from ...common.errors import listing
from ...common.seeds import stream
from ...protocols.design import design_settings
from ...protocols.study import StudySettings
from ...protocols.tasks import task_named
from ...protocols.tasks.base import Protocol
from ...protocols.tasks.declaration import Row
from ..columns import SHOWN_FACES, SHOWN_GROUPS
from .session import Header, ShownImage

UNKNOWN_SEED = "another number"


@dataclass(frozen=True, eq=False)
class Design:
    settings: dict[str, Any]
    images: frozenset[ShownImage]
    seed: int | str | None  # the study's, where the task depends on it and it can be told

    @classmethod
    def of(
        cls,
        protocol: Protocol,
        groups: tuple[str, ...],
        images: Iterable[ShownImage],
        seed: int | str | None,
        schedule: str = "",
    ) -> Self:
        matters = task_named(protocol.task).seed_is_design
        of_the_study = {"face_groups": groups} | ({"visits": schedule} if schedule else {})
        return cls(design_settings(protocol) | of_the_study, frozenset(images), seed if matters else None)

    @classmethod
    def recorded(cls, header: Header, study: StudySettings | None) -> Self:
        """A session's design, with its groups under the names that the study now uses."""
        seed, names = header.study_seed, study.renamed if study else {}
        if seed is None and study and header.kind != "simulated":
            # Format 1 did not store the study's seed, but the person's own shows whether it was today's.
            expected = session_seed(study.seed, None, header.kind, header.protocol_name, header.participant)
            seed = study.seed if expected == header.seed else UNKNOWN_SEED
        images = header.design_images or [
            ShownImage(face, expression, group, header.stimulus_hashes[expression][face])
            for face, expression, group in faces_shown(header.plan, practice=False)
        ]
        images = (image._replace(group=names.get(image.group, image.group)) for image in images)
        groups = tuple(names.get(group, group) for group in header.face_groups)
        return cls.of(header.settings, groups, images, seed, header.schedule)

    @property
    def fingerprint(self) -> str:
        """The letter keeps a spreadsheet from reading it as a number."""
        text = json.dumps([self.settings, sorted(self.images), self.seed], sort_keys=True)
        return "d" + sha256(text.encode()).hexdigest()[:12]

    def changes_to(self, new: "Design") -> list[str]:
        """Each way in which `new` differs, with both values."""
        changes = [
            f"{name} was {_shown(self.settings.get(name))} and is now {_shown(new.settings.get(name))}"
            for name in self.settings | new.settings
            if self.settings.get(name) != new.settings.get(name)
        ]
        if self.seed != new.seed and None not in (self.seed, new.seed):
            changes.append(f"the seed in study.yaml was {self.seed} and is now {new.seed}")
        # A session of format 1 lists only the faces of its own share of the pairs.
        if not (self.images <= new.images or new.images <= self.images):
            changes += self._face_changes(new)
        return changes

    def agrees_with(self, other: "Design") -> bool:
        """Whether the two are the same, except that each may have faces that the other lacks."""
        images = self.images | other.images
        same_images = len({image[:2] for image in images}) == len(images)
        return same_images and not replace(self, images=images).changes_to(other)

    def _face_changes(self, new: "Design") -> Iterator[str]:
        before, after = ({image[:2]: image for image in each.images} for each in (self, new))
        both = [(before[key], after[key]) for key in sorted(before.keys() & after.keys())]
        found = {
            "these faces are no longer shown": [face for face, _ in before.keys() - after.keys()],
            "these faces are newly shown": [face for face, _ in after.keys() - before.keys()],
            "these faces have other images": [old.face for old, now in both if old.sha256 != now.sha256],
        }
        yield from (f"{words}: {listing(sorted({*faces}), 4)}" for words, faces in found.items() if faces)
        for old, now in sorted({(old.group, now.group) for old, now in both if old.group != now.group}):
            yield f"faces of group {old} are now of group {now}"


def is_complete(fingerprint: str) -> bool:
    """Format 1's are shorter. They say nothing of labels, questions, lists or which image is which face."""
    return len(fingerprint) > len("d12345678")


def session_seed(study_seed: int, simulation_seed: int | None, kind: str, protocol: str, who: object) -> int:
    """The seed of one person's orders."""
    return int(stream(study_seed, simulation_seed, kind, protocol, who).integers(2**52))


def faces_shown(plan: list[Row], practice: bool = True) -> set[tuple[str, str, str]]:
    """Each face of a plan, with its expression and its group. A row lists any others under `pictures`."""
    columns = [pair for pair in zip(SHOWN_FACES, SHOWN_GROUPS, strict=True) if pair[0] in plan[0]]
    rows = [row for row in plan if practice or row["phase"] != "practice"]
    further = {(face, image, group) for row in rows for face, image, group in row.get("pictures", ())}
    return further | {
        (row[face], row.get("expression", "neutral"), row[group]) for row in rows for face, group in columns
    }


def _shown(value: Any) -> str:
    return "not set" if value is None else json.dumps(value, ensure_ascii=False).removesuffix(".0")
