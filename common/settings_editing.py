"""Changing values in a settings file, and leaving its comments and its other lines as they are."""

import math
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from .errors import FacespaceError
from .settings import MAX_MEGABYTES, S, YamlFile
from .text import decode, read_bytes, replace_text


class _Entry(NamedTuple):
    start: int
    end: int
    comment: str
    above: str = ""  # the lines between it and the entry before
    inner: Mapping[str, "_Entry"] = {}  # where its value is laid out on lines of its own


_NEW = _Entry(0, 0, "")


def read_text(path: Path) -> str:
    return decode(read_bytes(path, MAX_MEGABYTES)).replace("\r\n", "\n").replace("\xa0", " ")


def comments(path: Path) -> dict[str, str]:
    """The comment beside each top-level setting."""
    return {key: entry.comment.lstrip("# ") for key, entry in _entries(read_text(path)).items()}


def change_settings(
    path: Path, model: type[S], typed: Mapping[str, Any], check: Callable[[S], None] | None = None
) -> None:
    """Give top-level settings the values that were typed. If any will not do, the file stays as it is."""
    text = read_text(path)
    file = YamlFile(path, text)
    file.values |= typed
    meant = file.validate(model)
    if check:
        check(meant)
    values = meant.model_dump(mode="json", include=set(typed))
    values |= meant.model_dump(mode="json", include=set(typed), exclude_unset=True)  # no inner defaults
    entries = _entries(text)
    movable = {name: each for key in values if key in entries for name, each in entries[key].inner.items()}
    for key, value in values.items():
        text = with_value(text, key, value, movable)
    try:
        as_meant = YamlFile(path, text).validate(model) == meant
    except FacespaceError:
        as_meant = False
    if not as_meant:  # as where one setting is an alias of another
        raise FacespaceError(f"{path} is laid out in a way that a form cannot change. Use a text editor.")
    replace_text(path, text)


def with_value(text: str, key: str, value: Any, movable: Mapping[str, _Entry] | None = None) -> str:
    r"""`movable` has entries that may come here from under another setting, with their comments.

    >>> with_value("sexes: [male]  # who\nblank: 5\n", "sexes", ["female", "male"])
    'sexes: [female, male]  # who\nblank: 5\n'
    """
    text = text.removesuffix("\n") + "\n"
    old = _entries(text).get(key, _Entry(len(text), len(text), ""))
    names = value.keys() - old.inner.keys() if isinstance(value, dict) else ()
    arriving = {name: each for name, each in (movable or {}).items() if name in names}
    lines = _lines({key: value}, old._replace(inner={**old.inner, **arriving}))
    return text[: old.start] + lines + text[old.end :]


def _lines(one: dict[str, Any] | list[Any], old: _Entry) -> str:
    """A setting or an item of a list, with the comments of the entry that it replaces."""
    value = next(iter(one.values() if isinstance(one, dict) else one))
    nested = isinstance(value, list | dict)
    dumped = yaml.dump(
        one,
        Dumper=_Dumper,
        default_flow_style=None if nested else False,
        allow_unicode=True,
        sort_keys=False,
        width=math.inf,
    )
    first, _, rest = dumped.partition("\n")
    if isinstance(one, dict) and nested and value and _has_comments(old):
        first, rest, names = _lines(dict.fromkeys(one), _NEW).removesuffix(" null\n"), "", [*map(str, value)]
        renamed = {place: each for place, (name, each) in enumerate(old.inner.items()) if name not in names}
        for place, item in enumerate(value):
            was = old.inner.get(str(item)) or renamed.get(place, _NEW)
            lines = _lines({item: value[item]} if isinstance(value, dict) else [item], was)
            rest += re.sub("(?m)^(?=.)", "  ", was.above + lines)
    return f"{first}{'  ' * bool(old.comment)}{old.comment}\n{rest}"


def _has_comments(entry: _Entry) -> bool:
    return any(each.comment or each.above.strip() or _has_comments(each) for each in entry.inner.values())


class _Dumper(yaml.SafeDumper):
    def represent_scalar(self, tag: str, value: str, style: str | None = None) -> yaml.ScalarNode:
        if re.search("[\x85\u2028\u2029\xa0]", value):  # YAML would take these for line ends or spaces
            style = '"'
        return super().represent_scalar(tag, value, style or ("|" if "\n" in value else None))


def _entries(text: str) -> dict[str, _Entry]:
    """The whole lines that each top-level setting takes."""
    return _inside(text + "\n", yaml.compose(text + "\n", yaml.BaseLoader), 0)


def _inside(text: str, node: yaml.Node, end: int) -> dict[str, _Entry]:
    """The entries of a block that begins at `end`. An item of a list goes by its own text."""
    entries = {}
    for key, value in (
        node.value if isinstance(node, yaml.MappingNode) else zip(node.value, node.value, strict=True)
    ):
        last = value
        while _is_block(last):  # it ends at the next setting
            last = last.value[-1][1] if isinstance(last, yaml.MappingNode) else last.value[-1]
        start = text.rfind("\n", 0, key.start_mark.index) + 1
        above = re.sub("(?m)^ +", "", text[end:start])
        value_end = len(text[: last.end_mark.index].rstrip())
        end = text.index("\n", value_end) + 1
        before = re.match(r" *: *(?:[|>]\S* *)?(#.*)", text[key.end_mark.index :])
        has_inner = _is_block(value) and key is not value
        inner = _inside(text, value, text.index("\n", key.end_mark.index) + 1) if has_inner else {}
        comment = before[1] if before else "" if has_inner else text[value_end:end].strip()
        entries[str(key.value)] = _Entry(start, end, comment, above, inner)
    return entries


def _is_block(node: yaml.Node) -> bool:
    return isinstance(node, yaml.CollectionNode) and not node.flow_style
