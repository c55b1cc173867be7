"""An import map: how another program's table becomes facespace's columns."""

import re
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, field_validator, model_validator

from ...common.errors import FacespaceError, nearest, suggest
from ...common.settings import Place, Settings, YamlFile
from ...protocols.factors import format_factors
from ...protocols.tasks import task_name, task_named
from ..columns import all_columns
from ..loading.factor_columns import ALWAYS, factor_name

SHIPPED_MAPS = Path(__file__).parent / "maps"
FILL_IN = "FILL_IN"  # what a draft says where only the researcher knows
ITEM = "item"  # the column that `wide` makes from the columns' names

OneOrMore = Annotated[
    tuple[str, ...], BeforeValidator(lambda given: [given] if isinstance(given, str) else given)
]


def _one_group(pattern: str) -> str:
    try:
        with warnings.catch_warnings(action="ignore"):  # of meanings that a later Python may give to [[
            groups = re.compile(pattern).groups
    except (re.error, OverflowError, RecursionError) as error:
        raise ValueError(f"this is not a regular expression ({error})") from error
    if groups != 1:
        raise ValueError("a pattern needs one pair of brackets, around the part to keep")
    return pattern


def _csv_name(name: str) -> str:
    if not _file_name(name).lower().endswith(".csv"):
        raise ValueError("give the name of a CSV file, such as codes.csv")
    return name


def _file_name(name: str) -> str:
    if not name.isprintable():
        raise ValueError("this is not a file's name. Write a path with / or in single quotes")
    return name


Pattern = Annotated[str, AfterValidator(_one_group)]
FileName = Annotated[str, AfterValidator(_file_name)]
ScaleEnd = Annotated[int, Field(ge=-1_000_000, le=1_000_000)]


class Source(Settings):
    """Where one column comes from. A bare name stands for `column`."""

    column: OneOrMore = ()  # several are joined with a space
    value: str | None = None
    file_name: bool = False
    pattern: Pattern | None = None
    values: dict[str, str | None] | None = None
    multiply: float | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if sum([bool(self.column), self.value is not None, self.file_name]) != 1:
            raise ValueError("give exactly one of column, value and file_name")
        return self


def _named_column(given: Any) -> Any:
    return {"column": given} if isinstance(given, str | list) else given


Sources = dict[str, Annotated[Source, BeforeValidator(_named_column)]]


def _by_name(given: Any) -> Any:
    """A factor that is only named comes from the column of that name."""
    names = [given] if isinstance(given, str) else given
    return {str(name): name for name in names} if isinstance(names, list) else given


class StatedScale(Settings):
    min: ScaleEnd
    max: ScaleEnd
    reversed: bool | None = None

    @model_validator(mode="after")
    def _check_order(self) -> Self:
        if self.min >= self.max:
            raise ValueError("min must be below max. For a scale that runs the other way, set reversed")
        return self


class ImportMap(Settings):
    confirmed: bool = True  # a draft says false
    task: Annotated[str, AfterValidator(task_name)]
    unpack: OneOrMore = ()  # columns whose cells hold JSON
    wide: dict[str, Pattern] = Field(default_factory=dict)  # a name for each family of columns
    join: dict[FileName, Annotated[OneOrMore, Field(min_length=1)]] = Field(default_factory=dict)
    keep: dict[str, OneOrMore] = Field(default_factory=dict)  # rows with one of these values
    need: OneOrMore = ()  # rows in which these are not blank
    columns: Sources
    factors: Annotated[Sources, BeforeValidator(_by_name)] = Field(default_factory=dict)
    scale: StatedScale | None = None
    questions: dict[str, Sources] = Field(default_factory=dict)
    codes: Annotated[str, AfterValidator(_csv_name)] | None = None  # the table of IDs and their codes

    def with_factors(self) -> Self:
        """With each factor among the columns, and the column that says which they are."""
        if not self.factors:
            return self
        columns = self.columns | {name: self.columns.get(name, self.factors[name]) for name in self.factors}
        levels = {
            name: dict.fromkeys(filter(None, (columns[name].values or {}).values())) for name in self.factors
        }
        listed = {name: [level for level in levels[name] if not {*level} & {*",;:"}] for name in levels}
        return self.model_copy(
            update={"columns": columns | {"factors": Source(value=format_factors(listed))}}
        )

    def read_for(self, *targets: str) -> list[str]:
        """The file's columns from which these of facespace's are made, or else any of them."""
        sources = [pair for each in (self.columns, *self.questions.values()) for pair in each.items()]
        return [
            name for target, source in sources if target in (targets or [target]) for name in source.column
        ]

    @property
    def answer_columns(self) -> list[str]:
        """A table of choices may say only whether each was right."""
        return self.read_for("response") or self.read_for("correct")

    @property
    def join_columns(self) -> list[str]:
        return [name for names in self.join.values() for name in names]

    @property
    def named_columns(self) -> list[str]:
        """Nothing else of a file is read."""
        return list(
            dict.fromkeys([*self.read_for(), *self.keep, *self.need, *self.unpack, *self.join_columns])
        )

    @field_validator("columns", "questions")
    @classmethod
    def _check_targets(cls, given: dict[str, Any]) -> dict[str, Any]:
        for name, source in given.items():
            for target in source if isinstance(source, dict) else [name]:
                if target not in (*all_columns(), ALWAYS):
                    meant = nearest(target, all_columns())
                    raise ValueError(
                        f"'{target}' is not one of facespace's columns. {suggest(target, all_columns())}"
                        + " A factor goes under factors." * (not meant)
                    )
        return given

    @field_validator("factors")
    @classmethod
    def _name_factors(cls, given: dict[str, Source]) -> dict[str, Source]:
        return {factor_name(name): source for name, source in given.items()}

    @model_validator(mode="after")
    def _check_essentials(self) -> Self:
        for sources in self.questions.values() or [{}]:
            for needed in {"participant", task_named(self.task).scale.needs} - {*self.columns, *sources}:
                raise ValueError(f"the map does not say where {needed} comes from. Add it under columns")
        return self


def find_map(name: str) -> Path:
    shipped = {file.stem: file for file in SHIPPED_MAPS.glob("*.yaml")}
    if not Path(name).is_file() and name not in shipped:
        raise FacespaceError(
            f"There is no map '{name}'. Give a YAML file, or one of: {', '.join(sorted(shipped))}. "
            "Without --map, a map is drafted for you."
        )
    return Path(name) if Path(name).is_file() else shipped[name]


def load_map(path: Path) -> ImportMap:
    file = YamlFile(path)
    if open_places := [file.where(*place) for place in _to_fill_in(file.values, ())]:
        raise FacespaceError(
            "\n".join(f"{where}: put the answer in place of {FILL_IN}." for where in open_places)
        )
    mapping = file.validate(ImportMap)
    if not mapping.confirmed:
        raise FacespaceError(
            f"{file.where('confirmed')}: this map is a draft. Check each line, and then change false to true."
        )
    sides, scale = task_named(mapping.task).scale.sides, mapping.scale
    if sides and scale and scale.min != 1 and scale.reversed is None:
        raise FacespaceError(
            f"{file.where('scale')}: say which end means {sides[0]}. Add "
            f"reversed: true if it is {scale.max}, or reversed: false if it is {scale.min}."
        )
    return mapping.with_factors()


def _to_fill_in(value: Any, place: Place) -> Iterator[Place]:
    if isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _to_fill_in(inner, (*place, key))
    elif value == FILL_IN:
        yield place
