"""A study folder, and its study.yaml."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, field_validator, model_validator

from ..common.errors import FacespaceError, suggest
from ..common.settings import Count, Name, Names, Seconds, Settings, Share, YamlFile
from .analysis_options import AnalysisOptions
from .display import Display
from .own_groups import NO_OWN_GROUP, OwnGroups, own_groups
from .tasks import task_name, task_named
from .tasks.base import Protocol
from .visits import Part, Visit, parts_of

Check = Literal["unfinished", "missing", "one_key", "too_fast", "chance", "timing", "long_gap", "off_hours"]
UNUSED = "unused"  # the folder of protocols that were put aside


class QualityRules(Settings):
    exclude: tuple[Check, ...] = ("unfinished",)
    max_missing: Share = 0.2
    max_same_key: Share = 0.95
    fast_rt: Seconds = 0.25
    max_fast: Share = 0.2
    chance_p: Share = 0.025
    timing_tolerance: Seconds = 0.05
    max_dropped_frames: Count = 2
    max_mistimed: Share = 0.05
    max_gap: Annotated[float, Field(ge=0)] = 900
    max_delay: Annotated[float, Field(ge=0)] = 3600
    pool_designs: bool = False


class ManualExclusion(Settings):
    participant: Name
    protocol: Name | None = None
    session: str | None = None
    reason: Annotated[str, Field(min_length=1)]


class StudySettings(Settings):
    title: str
    seed: Annotated[int, Field(ge=0)]
    face_groups: Annotated[Names, Field(min_length=2)]
    observer_groups: Annotated[dict[Name, OwnGroups], Field(min_length=1)]
    renamed: dict[Name, Name] = Field(default_factory=dict)  # each earlier name of a group, and its name now
    pool: tuple[Annotated[Names, Field(min_length=2)], ...] = ()
    site: str = ""  # of this copy of the study
    visits: dict[Name, Visit] = Field(default_factory=dict)
    compare: dict[Name, dict[Name, Name]] = Field(default_factory=dict)  # by factor, each level's protocol
    display: Display = Display()
    quality: QualityRules = QualityRules()
    exclusions: tuple[ManualExclusion, ...] = ()
    analysis: AnalysisOptions = AnalysisOptions()

    @cached_property
    def parts(self) -> list[Part]:
        return parts_of(self.visits)

    @field_validator("site")
    @classmethod
    def _check_site(cls, site: str) -> str:
        if not re.fullmatch(r"([^\W\d_][\w-]{0,15})?", site):
            raise ValueError("it opens each ID, so use up to 16 letters, digits and '-', with a letter first")
        return site

    @field_validator("visits")
    @classmethod
    def _check_visits(cls, visits: dict[str, Visit]) -> dict[str, Visit]:
        parts_of(visits)
        return visits

    @field_validator("compare")
    @classmethod
    def _check_compare(cls, compare: dict[str, dict[str, str]]) -> dict[str, dict[str, str]]:
        for factor in (factor for factor, levels in compare.items() if len(levels) < 2):
            raise ValueError(f"{factor} needs two or more levels, as in {{before: pretest, after: posttest}}")
        named = Counter(protocol for levels in compare.values() for protocol in levels.values())
        for protocol in (protocol for protocol, count in named.items() if count > 1):
            raise ValueError(f"{protocol} is listed twice. A protocol can be one level of one factor")
        return compare

    @model_validator(mode="after")
    def _check_compared_once(self) -> Self:
        compared = {protocol for levels in self.compare.values() for protocol in levels.values()}
        for part in (part for part in self.parts if part.turn and part.protocol in compared):
            raise ValueError(
                f"{part.protocol} is in several visits, which are always compared. Take it out of compare"
            )
        return self

    @model_validator(mode="after")
    def _check_own_groups(self) -> Self:
        for group in (group for group in self.face_groups if own_groups(group) != (group,)):
            raise ValueError(
                f"'{group}' cannot name a face group, since '{NO_OWN_GROUP}' and ' + ' have a meaning in "
                "observer_groups. Give it another name, and list the old one under renamed"
            )
        for observers, stored in self.observer_groups.items():
            for own in (own for own in own_groups(stored) if own not in self.face_groups):
                raise ValueError(
                    f"observer_groups gives '{observers}' the face group '{own}', which is not in "
                    f"face_groups. {suggest(own, self.face_groups)}"
                )
        return self

    @model_validator(mode="after")
    def _check_renamed(self) -> Self:
        groups = [*dict.fromkeys([*self.face_groups, *self.observer_groups])]
        for old, new in self.renamed.items():
            if new not in groups:
                raise ValueError(
                    f"renamed gives '{old}' the name '{new}', which is no group. {suggest(new, groups)}"
                )
            if old in groups:
                raise ValueError(
                    f"'{old}' is renamed, but still in face_groups or observer_groups. Change it there"
                )
        return self


def read_protocol(file: YamlFile) -> Protocol:
    try:
        name = file.values["task"] = task_name(str(file.values.get("task", "")))
    except FacespaceError as error:
        raise FacespaceError(f"{file.where('task')}: {error}") from error
    return file.validate(task_named(name).protocol)


@dataclass(frozen=True)
class Study:
    root: Path
    settings: StudySettings

    @classmethod
    def open(cls, root: Path) -> Self:
        if not (root / "study.yaml").is_file():
            raise FacespaceError(
                f"{root.resolve()} has no study.yaml. Go to a study folder, name one with --study, "
                "or make one with 'facespace init DIR'."
            )
        return cls(root.resolve(), YamlFile(root / "study.yaml").validate(StudySettings))

    @classmethod
    def find(cls, named: Path | None, paths: Sequence[Path]) -> Self | None:
        """The study named, or the one that the paths are in, or this folder's. Paths need none."""
        here = Path()
        if named or not paths:
            return cls.open(named or here)
        roots = {
            next((up for up in (path, *path.parents) if (up / "study.yaml").is_file()), None)
            for path in map(Path.resolve, paths)
        } - {None}
        if len(roots) > 1 and not (here / "study.yaml").is_file():
            raise FacespaceError("The paths are in several studies. Say with --study whose settings apply.")
        root = roots.pop() if len(roots) == 1 else here
        return cls.open(root) if root and (root / "study.yaml").is_file() else None

    @property
    def data(self) -> Path:
        return self.root / "data"

    @property
    def stimuli(self) -> Path:
        return self.root / "stimuli"

    @property
    def results(self) -> Path:
        return self.root / "results"

    @property
    def protocol_files(self) -> dict[str, Path]:
        files = sorted((self.root / "protocols").glob("[!.]*"))
        return {file.stem: file for file in files if file.suffix.lower() in (".yaml", ".yml")}

    @property
    def put_aside(self) -> dict[str, Path]:
        """The files of the protocols that are not in use."""
        return {file.stem: file for file in sorted((self.root / "protocols" / UNUSED).glob("*.y*ml"))}

    def protocol(self, name: str) -> Protocol:
        files = self.protocol_files
        if name not in files:
            known = suggest(name, files if name in self.settings.visits else [*files, *self.settings.visits])
            raise FacespaceError(f"{self.root / 'protocols'} has no '{name}'. {known}")
        return read_protocol(YamlFile(files[name]))

    def observer_group(self, typed: str | None) -> str:
        """The observer group as study.yaml spells it. It need not be named where there is only one."""
        groups = self.settings.observer_groups
        if typed is None:
            if len(groups) > 1:
                raise FacespaceError(f"Give the observer group with --group: {' or '.join(groups)}.")
            return next(iter(groups))
        for group in groups:
            if group.casefold() == typed.strip().casefold():
                return group
        raise FacespaceError(f"study.yaml has no observer group '{typed}'. {suggest(typed, groups)}")
