"""The shipped protocols, as the text that a new study starts from."""

import re
from collections.abc import Mapping
from pathlib import Path

from ..common.settings import YamlFile
from .study import read_protocol
from .tasks import all_tasks
from .tasks.base import Protocol

SHIPPED = Path(__file__).parent / "shipped"


def shipped_protocols() -> dict[str, Mapping[str, float]]:
    """Each shipped protocol's name, and the settings of its short form."""
    return {name: short for task in all_tasks().values() for name, short in task.shipped_protocols.items()}


def one_of_each_task() -> list[str]:
    return [next(iter(task.shipped_protocols)) for task in all_tasks().values() if task.shipped_protocols]


def protocol_text(name: str, short: bool = False) -> str:
    return completed(SHIPPED / f"{name}.yaml", shipped_protocols()[name] if short else {})


def completed(file: Path, changes: Mapping[str, object]) -> str:
    """A shipped protocol with the part that all share, and with some of its settings changed."""
    text = "".join(part.read_text(encoding="utf-8") for part in (file, SHIPPED / "common.yaml"))
    for place, value in changes.items():  # edited as text, to keep the comments
        key = place.replace(".", ":\n  ")
        text = re.sub(rf"(?m)^{key}: \S+", f"{key}: {value}", text)
    return text


def shipped_protocol(name: str, short: bool = False) -> Protocol:
    return read_protocol(YamlFile(SHIPPED / f"{name}.yaml", protocol_text(name, short)))
