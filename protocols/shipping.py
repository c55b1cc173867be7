"""The shipped protocols, as the text that a new study starts from."""

import re
from pathlib import Path

from .base import Protocol
from .settings import YamlFile
from .study import read_protocol

SHIPPED = Path(__file__).parent / "shipped"

_SHORT_RATING = {"faces_per_cell": 2, "duration": 2.5, "blank": 1.5}
SHORT: dict[str, dict[str, float]] = {
    "recognition": {
        "faces_per_cell": 2,
        "study_duration": 2,
        "study_blank": 0.5,
        "study_breaks": 0,
        "retention": 3,
        "duration": 2,
        "blank": 1.5,
    },
    "typicality": _SHORT_RATING,
    "familiarity": _SHORT_RATING,
    "memorability": _SHORT_RATING,
    "similarity": {"faces_per_group": 2},
    "naming": {"faces_per_group": 1, "study_minimum": 1, "feedback_duration": 0.5},
}
_SHORT_CYCLES = {"training_1": 1, "training_2": 1, "training_3": 1, "test": 1}
PROTOCOLS = tuple(SHORT)


def protocol_text(name: str, short: bool = False) -> str:
    text = "".join((SHIPPED / f"{part}.yaml").read_text(encoding="utf-8") for part in (name, "common"))
    if short:  # edited as text, to keep the comments
        for key, value in SHORT[name].items():
            text = re.sub(rf"(?m)^{key}: \S+", f"{key}: {value}", text)
        for phase, cycles in _SHORT_CYCLES.items():
            text = re.sub(rf"(?m)^({phase}:\n  cycles:) \d+", rf"\1 {cycles}", text)
    return text


def shipped_protocol(name: str, short: bool = False) -> Protocol:
    return read_protocol(YamlFile(SHIPPED / f"{name}.yaml", protocol_text(name, short)))
