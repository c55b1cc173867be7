"""Groups, sexes and expressions, however they were typed."""

import re
import unicodedata
from collections.abc import Iterable

import pandas as pd

from ..data.tables import MISSING

SEXES = dict.fromkeys(("f", "w", "woman", "women"), "female") | dict.fromkeys(("m", "man", "men"), "male")
EXPRESSIONS = dict.fromkeys(("", "n", "ne", "neu", "neutral"), "neutral") | dict.fromkeys(
    ("smile", "smiling", "happy", "ha", "hc"), "smiling"
)


def fold(label: str) -> str:
    """The same for `East Asian` and `east_asian`, and for both ways of encoding an accent."""
    return re.sub(r"[\s_-]+", "_", unicodedata.normalize("NFC", label).strip().casefold())


def sex(typed: str) -> str:
    return "" if typed.casefold() in MISSING else SEXES.get(fold(typed), typed.casefold())


def expression(typed: str) -> str:
    return EXPRESSIONS.get(fold(typed), typed.casefold())


def respell(labels: pd.Series, preferred: Iterable[str] = ()) -> pd.Series:
    """One spelling of each label: the preferred one, or else the first."""
    spelling = {fold(label): label for label in reversed([*preferred, *labels])}
    return labels.map(lambda label: spelling[fold(label)])
