"""Whole designs that a new study can start from. Each is a folder of shipped/templates."""

from dataclasses import dataclass
from pathlib import Path

from pydantic import Field

from ..common.errors import FacespaceError
from ..common.settings import Names, PositiveCount, Settings, YamlFile
from .shipped_protocols import SHIPPED, completed, protocol_text, shipped_protocols
from .simulation_parameters import OBSERVER_FILE

PAPERS = "papers"
STUDY_FILE = "study.yaml"
ABOUT_FILE = "template.yaml"


class GeneratedFaces(Settings):
    per_cell: PositiveCount
    labels: Names = ("neutral",)


class About(Settings):
    title: str
    faces: GeneratedFaces | None = None  # without them, it has the papers' two sets
    short: dict[str, dict[str, str]] = Field(default_factory=dict)  # by protocol, for a quick try


@dataclass(frozen=True)
class Template:
    folder: Path
    about: About

    def protocols(self, short: bool) -> dict[str, str]:
        """The text of each protocol, by its name."""
        if self.folder.name == PAPERS:
            return {name: protocol_text(name, short) for name in shipped_protocols()}
        return {
            file.stem: completed(file, self.about.short.get(file.stem, {}) if short else {})
            for file in sorted(self.folder.glob("*.yaml"))
            if file.name not in (ABOUT_FILE, STUDY_FILE, OBSERVER_FILE)
        }

    def text_of(self, name: str) -> str:
        """A file that every study has, followed by this template's own lines."""
        files = (folder / name for folder in (SHIPPED, self.folder))
        return "\n".join(file.read_text(encoding="utf-8") for file in files if file.exists())


def all_templates() -> dict[str, Template]:
    """The papers come first."""
    files = sorted(
        (SHIPPED / "templates").glob(f"*/{ABOUT_FILE}"), key=lambda f: (f.parent.name != PAPERS, f)
    )
    return {file.parent.name: Template(file.parent, YamlFile(file).validate(About)) for file in files}


def template_named(typed: str) -> Template:
    known, name = all_templates(), typed.strip().casefold().replace("_", "-").replace(" ", "-")
    if name not in known:
        listed = "".join(f"\n  {name}: {template.about.title}" for name, template in known.items())
        raise FacespaceError(f"There is no template '{typed}'. Choose one of these:{listed}")
    return known[name]
