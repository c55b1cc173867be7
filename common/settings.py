"""Settings files: YAML read into validated models, with mistakes named by line."""

import re
from pathlib import Path
from typing import Annotated, Any, TypeVar

import yaml
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, model_validator
from pydantic_core import ErrorDetails, InitErrorDetails, PydanticCustomError

from .errors import FacespaceError, listing, suggest
from .text import decode, read_bytes

MAX_MEGABYTES = 1
MAX_DEPTH = 20
MAX_VALUES = 50_000

Place = tuple[str | int, ...]
T = TypeVar("T")


def _distinct(values: tuple[T, ...]) -> tuple[T, ...]:
    seen = set()
    for value in values:
        name = str(getattr(value, "id", value))
        if name.casefold() in seen:
            raise ValueError(f"'{name}' is listed twice. Remove or rename one")
        seen.add(name.casefold())
    return values


def placeholder(allowed: str) -> AfterValidator:
    """Refuses any other `{word}` in a text, which a participant would see as it stands."""

    def check(text: str) -> str:
        for word in set(re.findall(r"\{(.*?)\}", text)) - {allowed}:
            raise ValueError(f"{{{word}}} is not filled in here. Write {{{allowed}}}")
        return text

    return AfterValidator(check)


def mistake_at(place: Place, message: str) -> ValidationError:
    """For a check of several settings to raise, so that the message has the line of the one to mend."""
    problem = InitErrorDetails(type="value_error", loc=place, input="", ctx={"error": message})
    return ValidationError.from_exception_data("settings", [problem])


Distinct = AfterValidator(_distinct)
Name = Annotated[str, Field(min_length=1, max_length=64)]
Names = Annotated[tuple[Name, ...], Distinct]
AboutGroup = Annotated[str, placeholder("group")]
Count = Annotated[int, Field(ge=0, le=10_000)]
PositiveCount = Annotated[int, Field(ge=1, le=10_000)]
Seconds = Annotated[float, Field(ge=0, le=7200)]
PositiveSeconds = Annotated[float, Field(gt=0, le=7200)]
Share = Annotated[float, Field(ge=0, le=1)]


class Settings(BaseModel):
    """A frozen group of settings that refuses unknown keys."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False, str_strip_whitespace=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        for key in given:
            if key not in cls.model_fields:
                context = {"key": key, "mend": suggest(key, cls.model_fields)}
                raise PydanticCustomError("unknown_key", "there is no such setting. {mend}", context)
        # A setting left blank takes its default.
        return {
            key: value
            for key, value in given.items()
            if value is not None or cls.model_fields[key].is_required()
        }


S = TypeVar("S", bound=Settings)


class YamlFile:
    """A YAML file's values and their lines.

    Scalars stay text until a model gives them a type, so `007` and `no` mean what was typed.
    """

    def __init__(self, path: Path, text: str | None = None) -> None:
        self.path = path
        self._lines: dict[Place, int] = {}
        text = decode(read_bytes(path, MAX_MEGABYTES)) if text is None else text
        text = text.replace("\xa0", " ")  # as pasted from a web page
        try:
            self._refuse_deep_nesting(text)
            root = yaml.compose(text, yaml.CBaseLoader)
        except yaml.MarkedYAMLError as error:
            if "nesting depth" in str(error.problem):  # the parser looks ahead, and has a limit of its own
                self._check_limits(MAX_DEPTH + 1)
            line = error.problem_mark.line + 1 if error.problem_mark else 1
            raise FacespaceError(
                f"{path}, line {line}: not valid YAML ({error.problem}). "
                "Line up keys of one level, indent with spaces, not tabs, and put quotes around text that "
                "holds ':' or '#'."
            ) from error
        except yaml.YAMLError as error:
            raise FacespaceError(f"{path}: not a text file. Save it as plain text (UTF-8).") from error
        if not isinstance(root, yaml.MappingNode):
            raise FacespaceError(f"{path}: holds no settings. Write them as 'key: value', one to a line.")
        self.values: dict[str, Any] = self._value(root, ())

    def validate(self, model: type[S]) -> S:
        try:
            return model.model_validate(self.values)
        except ValidationError as error:
            raise FacespaceError("\n".join(map(self._explain, _causes(error)))) from error

    def where(self, *place: str | int) -> str:
        """The file, line and key, to open a message with."""
        known = next((place[:n] for n in range(len(place), 0, -1) if place[:n] in self._lines), None)
        line = f", line {self._lines[known]}" if known else ""
        key = ".".join(str(part + 1) if isinstance(part, int) else part for part in place)
        return f"{self.path}{line}" + (f", {listing([key])}" if key else "")

    def _explain(self, problem: ErrorDetails) -> str:
        place, message = problem["loc"], problem["msg"].removeprefix("Value error, ").rstrip(".")
        if problem["type"] == "unknown_key":
            return f"{self.where(*place, problem.get('ctx', {})['key'])}: {problem['msg']}"
        if problem["type"] == "missing":
            message = "this setting is missing. Add it"
        elif problem["input"] is None:
            message = "this setting is blank. Give it a value"
        elif problem["type"] == "tuple_type":
            message = "this should be a list, such as [a, b]"
        elif problem["type"] == "float_parsing":
            message = f"'{problem['input']}' is not a number. Write it with a point and no unit, as in 0.5"
        elif problem["type"] != "value_error" and isinstance(problem["input"], str):
            message = f"'{problem['input']}' will not do. {message.replace('Input', 'It')}"
        return f"{self.where(*place)}: {message}{'.' * (not message.endswith('?'))}"

    def _refuse_deep_nesting(self, text: str) -> None:
        depth = 0
        for event in yaml.parse(text, yaml.CBaseLoader):
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            self._check_limits(depth)

    def _check_limits(self, depth: int) -> None:
        if depth > MAX_DEPTH or len(self._lines) > MAX_VALUES:
            raise FacespaceError(
                f"{self.path}: past the limit of {MAX_DEPTH} levels or {MAX_VALUES:,} values. Simplify it."
            )

    def _value(self, node: yaml.Node, place: Place) -> Any:
        self._check_limits(len(place))  # aliases can nest and multiply without the text doing so
        if isinstance(node, yaml.ScalarNode):
            return None if not node.style and node.value in ("", "~", "null") else node.value
        if isinstance(node, yaml.SequenceNode):
            return [self._entry(item, item, (*place, index)) for index, item in enumerate(node.value)]
        return {str(key.value): self._entry(key, item, (*place, str(key.value))) for key, item in node.value}

    def _entry(self, key: yaml.Node, item: yaml.Node, place: Place) -> Any:
        line = key.start_mark.line + 1
        if place in self._lines:
            raise FacespaceError(f"{self.where(*place)}: given again on line {line}. Keep one of the two.")
        self._lines[place] = line
        return self._value(item, place)


def _causes(error: ValidationError) -> list[ErrorDetails]:
    """The problems, less those that only follow from a problem inside the same list."""
    problems = error.errors()
    outer = {problem["loc"][:n] for problem in problems for n in range(len(problem["loc"]))}
    return [problem for problem in problems if problem["loc"] not in outer]
