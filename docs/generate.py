"""Write the manual's lookup pages from the code's own declarations: `python docs/generate.py`."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import typer.main
from pydantic.fields import FieldInfo

from facespace.cli import app
from facespace.common.settings import Settings, YamlFile
from facespace.data.columns import COMMON, all_columns
from facespace.protocols.design import PRESENTATION
from facespace.protocols.factors import FIXED, PER_BLOCK, PER_TRIAL
from facespace.protocols.study import read_protocol
from facespace.protocols.tasks import all_tasks
from facespace.protocols.tasks.base import Protocol
from facespace.protocols.templates import all_templates

NOTICE = "<!-- Written by docs/generate.py. Change the code, and run that again. -->"
VARIES = {PER_TRIAL: "trials", PER_BLOCK: "blocks", FIXED: ""}

COMMANDS = """\
# Commands

This page lists every command with its options, as `facespace COMMAND --help` does. In place of a word in
capitals, type a value of your own. What stands in square brackets may be left out. The
[glossary](glossary.md) explains the terms, and [A first study](first-study.md) shows the commands in use.

A command works on the study in the current folder. To name another study, add `--study DIR` to any command
but `demo` and `init`, which make one.
"""
SETTINGS = """\
# Settings at a glance

These tables list every setting of a protocol. [Protocols](protocols.md) and
[Choice and matching](choice-and-matching.md) say what each one means. Times are in seconds.

- The *default* is what a protocol has if it leaves the setting out. A setting that is "needed" must be given.
- The *kind* is [design or presentation](protocols.md#design-and-presentation). Only presentation may change
  freely once people have been run. The instructions of naming's phases are presentation too. The images
  that are shown belong to the design, although the settings that name them do not.
- The last column says whether a [factor](designs.md#factors) may vary the setting between trials, blocks or
  people. What may vary between trials may also vary between blocks, and both may vary between people. Where
  the column is empty, no factor may vary the setting.
"""
COLUMNS = """\
# Columns of a session

These are the columns of [a session's CSV](data-format.md#the-csv), which has a row for each trial. Each
[factor](designs.md#factors) adds a column under its own name, which holds the row's level.
"""


def pages() -> dict[str, str]:
    parts = {
        "commands.md": [COMMANDS, *_commands(typer.main.get_command(app), "facespace")],
        "settings.md": [SETTINGS, *_settings()],
        "columns.md": [COLUMNS, *_columns()],
    }
    return {name: "\n\n".join([NOTICE, *map(str.strip, blocks)]) + "\n" for name, blocks in parts.items()}


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = ["| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |" for row in (header, *rows)]
    return "\n".join([lines[0], "|---" * len(header) + "|", *lines[1:]])


def _commands(command: Any, name: str) -> Iterator[str]:
    if hasattr(command, "commands"):
        for word, part in command.commands.items():
            yield from _commands(part, f"{name} {word}")
        return
    usage = [
        _as_typed(each) if each.required else f"[{_as_typed(each)}]"
        for each in command.params
        if each.required or each.param_type_name == "argument"
    ]
    yield f"## {name.removeprefix('facespace ')}"
    yield f"`{' '.join([name, *usage])}`"
    yield " ".join(command.help.split())
    if own := [each for each in command.params if "--study" not in each.opts]:
        rows = ((f"`{_as_typed(each)}`", each.help or "", _if_left_out(each)) for each in own)
        yield _table(("Argument or option", "Meaning", "Default"), rows)


def _as_typed(parameter: Any) -> str:
    value = parameter.metavar or parameter.opts[0].lstrip("-").upper()
    if parameter.param_type_name == "argument":
        return value.replace("[", "").replace("]", "")
    return "` or `".join(option if parameter.is_flag else f"{option} {value}" for option in parameter.opts)


def _if_left_out(parameter: Any) -> str:
    if parameter.required:
        return "needed"
    if isinstance(parameter.show_default, str):
        return parameter.show_default
    return "" if parameter.default is False or parameter.default in (None, "") else f"`{parameter.default}`"


def _examples() -> dict[str, tuple[str, Protocol]]:
    """For each task, the first protocol of a template that runs it, after words that say which it is."""
    examples = {}
    for name, template in all_templates().items():
        for file, text in template.protocols(short=False).items():
            protocol = read_protocol(YamlFile(template.folder, text))
            examples.setdefault(protocol.task, (f"`{file}.yaml` of the template `{name}`", protocol))
    return examples


def _settings() -> Iterator[str]:
    common = {name: _declared(field) for name, field in Protocol.model_fields.items()}
    header = "Default", "Kind", "Varies between"
    yield "## Every protocol"
    yield _table(("Setting", *header), ((f"`{name}`", *cells) for name, cells in common.items()))
    for task, (source, example) in _examples().items():
        rows = (
            (f"`{name}`", _value(getattr(example, name)), *_declared(field))
            for name, field in type(example).model_fields.items()
            if _declared(field) != common.get(name)
        )
        yield f"## {task.capitalize()}"
        yield f"The shipped values are those of {source}."
        yield _table(("Setting", "Shipped", *header), rows)


def _declared(field: FieldInfo) -> tuple[str, str, str]:
    return (
        "needed" if field.is_required() else _value(field.get_default(call_default_factory=True)),
        "presentation" if PRESENTATION in field.metadata else "design",
        next((words for mark, words in VARIES.items() if mark in field.metadata), "people"),
    )


def _value(value: Any) -> str:
    """As YAML has it, or in words where that would be long."""
    match value:
        case None | "" | () | {}:
            return "blank"
        case Settings():
            return ", ".join(f"{name}: {_value(part)}" for name, part in value)
        case tuple() if len(value) > 3 or isinstance(value[0], Settings):
            return f"a list of {len(value)}"
        case tuple():
            return f"`[{', '.join(map(str, value))}]`"
        case str():
            return "a text" if len(value) > 30 else f"`{value}`"
        case bool():
            return f"`{value}`".lower()
    return f"`{value:g}`"


def _columns() -> Iterator[str]:
    yield "## Every task"
    yield _table(("Column", "Meaning"), ((f"`{name}`", COMMON[name].meaning) for name in COMMON))
    yield "## Some tasks"
    rows = (
        (
            f"`{name}`",
            ", ".join(task.name for task in all_tasks().values() if name in task.columns),
            column.meaning,
        )
        for name, column in all_columns().items()
        if name not in COMMON
    )
    yield _table(("Column", "Tasks", "Meaning"), rows)


if __name__ == "__main__":
    for page, text in pages().items():
        Path(__file__).with_name(page).write_text(text, encoding="utf-8", newline="\n")
