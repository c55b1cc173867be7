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
    for key, value in values.items():
        text = with_value(text, key, value)
    try:
        as_meant = YamlFile(path, text).validate(model) == meant
    except FacespaceError:
        as_meant = False
    if not as_meant:  # as where one setting is an alias of another
        raise FacespaceError(f"{path} is laid out in a way that a form cannot change. Use a text editor.")
    replace_text(path, text)


def with_value(text: str, key: str, value: Any) -> str:
    r"""
    >>> with_value("sexes: [male]  # who\nblank: 5\n", "sexes", ["female", "male"])
    'sexes: [female, male]  # who\nblank: 5\n'
    """
    text = text.removesuffix("\n") + "\n"
    start, end, comment = _entries(text).get(key, (len(text), len(text), ""))
    dumped = yaml.dump(
        {key: value},
        Dumper=_Dumper,
        default_flow_style=None if isinstance(value, list | dict) else False,
        allow_unicode=True,
        sort_keys=False,
        width=math.inf,
    )
    first, _, rest = dumped.partition("\n")
    return f"{text[:start]}{first}{'  ' * bool(comment)}{comment}\n{rest}{text[end:]}"


class _Dumper(yaml.SafeDumper):
    def represent_scalar(self, tag: str, value: str, style: str | None = None) -> yaml.ScalarNode:
        if re.search("[\x85\u2028\u2029\xa0]", value):  # YAML would take these for line ends or spaces
            style = '"'
        return super().represent_scalar(tag, value, style or ("|" if "\n" in value else None))


def _entries(text: str) -> dict[str, _Entry]:
    """The whole lines that each top-level setting takes."""
    text, entries = text + "\n", {}
    for key, value in yaml.compose(text, yaml.BaseLoader).value:
        last = value
        while isinstance(last, yaml.CollectionNode) and not last.flow_style:  # it ends at the next setting
            last = last.value[-1][1] if isinstance(last, yaml.MappingNode) else last.value[-1]
        value_end = len(text[: last.end_mark.index].rstrip())
        end = text.index("\n", value_end) + 1
        before = re.match(r"\s*: *(?:[|>]\S* *)?(#.*)", text[key.end_mark.index :])
        comment = before[1] if before else text[value_end:end].strip()
        entries[key.value] = _Entry(key.start_mark.index, end, comment)
    return entries
