"""The one kind of error that users see: a message with the file, the place and the mend."""

from collections.abc import Callable, Iterable
from difflib import get_close_matches
from typing import TypeVar

T = TypeVar("T")


class FacespaceError(ValueError):
    """A mistake that the user can mend. Commands print it without a traceback."""


def explain(error: BaseException) -> str:
    if isinstance(error, OSError):
        place = f"{error.filename}: " if error.filename else ""
        return (
            f"{place}{error.strerror or error}. Check that the folder is there, has space and may be written "
            "to, and that no other program has the file open."
        )
    return str(error)


def nearest(value: str, allowed: Iterable[str]) -> str | None:
    """The allowed value that this one may be a slip for."""
    by_folded = {name.casefold(): name for name in allowed}
    return next((by_folded[match] for match in get_close_matches(value.casefold(), by_folded, n=1)), None)


def suggest(value: str, allowed: Iterable[str]) -> str:
    """A sentence that offers the nearest allowed value, or else all of them."""
    allowed = list(allowed)
    if meant := nearest(value, allowed):
        return f"Did you mean '{meant}'?"
    return f"Choose from: {', '.join(allowed)}." if allowed else "There are none yet."


def listing(names: Iterable[object], most: int = 8) -> str:
    """Names for a message, cut short when there are many."""
    names = ["".join(filter(str.isprintable, str(name)[:200])) for name in names]
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


class CannotAnalyseError(FacespaceError):
    """A stage lacks something. The report says what, and goes on to the next."""


def if_possible(work: Callable[[], T]) -> T | None:
    try:
        return work()
    except CannotAnalyseError:
        return None


def joined(names: Iterable[str], last: str = "and") -> str:
    """
    >>> joined(["view", "delay", "site"]), joined(["view"]), joined(["old", "new"], "or")
    ('view, delay and site', 'view', 'old or new')
    """
    parts = [*names]
    return f"{', '.join(parts[:-1])} {last} {parts[-1]}" if len(parts) > 1 else "".join(parts)


def counted(count: int, thing: str) -> str:
    return f"{count:,} {thing}{'s' * (count != 1)}"
