"""Groups, sexes and expressions, however they were typed."""

from collections.abc import Iterable, Mapping, Sequence

from ..data.formats.headers import fold
from ..data.text_tables import MISSING

SEXES = {"female": ("f", "w", "woman", "women"), "male": ("m", "man", "men"), "": MISSING}
EXPRESSIONS = {"neutral": ("", "n", "ne", "neu"), "smiling": ("smile", "happy", "ha", "hc")}


def sex(typed: str) -> str:
    return _standard(typed, SEXES)


def expression(typed: str) -> str:
    return _standard(typed, EXPRESSIONS)


def _standard(typed: str, spellings: Mapping[str, Sequence[str]]) -> str:
    plain = typed.casefold().rstrip(".")
    return next((name for name, others in spellings.items() if plain in others), plain)


def respell(labels: Iterable[str], preferred: Iterable[str] = ()) -> list[str]:
    """One spelling of each label: the preferred one, or else the first."""
    spelling = {fold(label): label for label in reversed([*preferred])}
    return [spelling.setdefault(fold(label), label) for label in labels]
