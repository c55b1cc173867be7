"""An observer group's own face groups. It may have one, several or none, and they are stored as one text."""

from collections.abc import Iterable, Mapping
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

NO_OWN_GROUP = "none"
_AND = " + "


def own_groups(stored: str) -> tuple[str, ...]:
    """The face groups in a stored `own_group`.

    >>> own_groups("A"), own_groups("A + B"), own_groups("none"), own_groups("")
    (('A',), ('A', 'B'), (), ())
    """
    return () if stored.casefold() in ("", NO_OWN_GROUP) else tuple(stored.split(_AND))


def stored_own(groups: Iterable[str]) -> str:
    return _AND.join(dict.fromkeys(groups)) or NO_OWN_GROUP


def renamed_own(stored: str, renamed: Mapping[str, str]) -> str:
    """With each group under the name that it has now."""
    return stored and stored_own(renamed.get(group, group) for group in own_groups(stored))


def _from_list(typed: Any) -> Any:
    if isinstance(typed, str):
        return stored_own(own_groups(typed))
    return stored_own(map(str, typed)) if isinstance(typed, list | tuple) else typed


OwnGroups = Annotated[str, BeforeValidator(_from_list), Field(min_length=1)]
