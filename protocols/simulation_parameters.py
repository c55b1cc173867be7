"""The simulated observer's parameters: observer.yaml."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field, PositiveFloat, field_validator, model_validator

from ..common.errors import FacespaceError, suggest
from ..common.settings import Name, PositiveSeconds, Settings, Share, YamlFile
from .analysis_options import Representation
from .shipped_protocols import SHIPPED
from .study import Study, read_protocol
from .tasks import all_tasks

OBSERVER_FILE = "observer.yaml"
UNLISTED_MEDIAN = 1.2  # seconds, for a task that the file does not list
CROSSED = " x "  # joins the factors of an interaction, and their levels
MULTIPLIED = ("sensitivity", "speed")

Spread = Annotated[float, Field(ge=0, le=5)]
Distance = Annotated[float, Field(gt=0, le=100)]
Added = Annotated[float, Field(ge=-10, le=10)]
AddedShare = Annotated[float, Field(ge=-1, le=1)]
Multiplier = Annotated[float, Field(ge=0.01, le=100)]


class FaceAttribute(Settings):
    """Something in which faces differ: its mean, its spread and the factors that it follows."""

    mean: Added
    face_sd: Spread
    loadings: tuple[float, float, float, float]

    @field_validator("loadings")
    @classmethod
    def _check_direction(cls, loadings: tuple[float, ...]) -> tuple[float, ...]:
        if not any(loadings):
            raise ValueError("one loading at least must not be 0. To make faces alike, set face_sd to 0")
        return loadings


class RatedAttribute(FaceAttribute):
    mean: Share


class Relation(Settings):
    """How faces look to people of their own group, or to others."""

    distance: Distance
    d_prime: FaceAttribute
    criterion: FaceAttribute
    ratings: dict[Name, RatedAttribute]


class Space(Settings):
    dimensions: Annotated[int, Field(ge=1, le=50)]
    separation: Annotated[float, Field(ge=0, le=100)]
    representation: Representation | None = None


class Differences(Settings):
    """Standard deviations between people."""

    d_prime: Spread
    d_prime_by_group: Spread
    criterion: Spread
    rating_bias: Spread
    distance_by_group: Spread
    attention: Spread
    sensitivity: Spread
    speed: Spread
    across_tasks: Share = 0.6  # the correlation of a person's memory with their naming and face space


class Recognition(Settings):
    old_sd: PositiveFloat
    confidence_range: PositiveFloat


class Similarity(Settings):
    decay: Distance
    noise: Spread


class Naming(Settings):
    sensitivity: Annotated[float, Field(ge=0, le=100)]
    half_learned: PositiveFloat


class Timing(Settings):
    medians: dict[str, PositiveSeconds]  # written under each task's name
    too_fast: PositiveSeconds
    sd: Spread
    doubt: Spread
    missed: Annotated[float, Field(ge=0, le=0.5)]

    @model_validator(mode="wrap")
    @classmethod
    def _gather_medians(cls, given: Any, validate: Callable[[Any], Self]) -> Self:
        if isinstance(given, dict) and "medians" not in given:
            medians = {key: value for key, value in given.items() if key in all_tasks()}
            given = {key: given[key] for key in given if key not in medians} | {"medians": medians}
        return validate(given)

    def median(self, task: str) -> float:
        return self.medians.get(task, UNLISTED_MEDIAN)


class Change(Settings):
    """What a level does to an observer."""

    d_prime: Added = 0
    criterion: Added = 0
    ratings: dict[Name, AddedShare] = Field(default_factory=dict)
    similarity: AddedShare = 0
    sensitivity: Multiplier = 1
    speed: Multiplier = 1

    def shift(self, quantity: str) -> float:
        """What is added to a quantity such as `ratings.typicality`, or to the log of a multiplied one."""
        if quantity.startswith("ratings."):
            return self.ratings.get(quantity.removeprefix("ratings."), 0)
        return math.log(getattr(self, quantity)) if quantity in MULTIPLIED else getattr(self, quantity)

    def plus(self, quantity: str, amount: float) -> Self:
        """With a `shift` that is larger by `amount`."""
        total = self.shift(quantity) + amount
        if quantity.startswith("ratings."):
            return self.model_copy(
                update={"ratings": self.ratings | {quantity.removeprefix("ratings."): total}}
            )
        return self.model_copy(update={quantity: math.exp(total) if quantity in MULTIPLIED else total})


class Effect(Change):
    """A change for all faces, and further ones for own-group faces and for the others."""

    own: Change = Change()
    other: Change = Change()

    def on(self, quantity: str, own: bool) -> float:
        return self.shift(quantity) + (self.own if own else self.other).shift(quantity)


class ObserverParameters(Settings):
    own: Relation
    other: Relation
    space: Space
    people: Differences
    recognition: Recognition
    similarity: Similarity
    naming: Naming
    timing: Timing
    effects: dict[str, dict[str, Effect]] = Field(default_factory=dict)  # by factor, then by level

    @model_validator(mode="after")
    def _check_questions(self) -> Self:
        if lone := sorted(self.own.ratings.keys() ^ self.other.ratings.keys()):
            raise ValueError(f"the rating '{lone[0]}' is under only one of own and other. Give it under both")
        return self

    def without_effect(self) -> Self:
        """Every face is seen as own-group faces are, at every level alike."""
        return self.model_copy(update={"other": self.own, "effects": {}})

    def stated_effects(self) -> Iterator[tuple[dict[str, str], Effect]]:
        """Each effect, after the level of each factor at which it holds."""
        for factors, effects in self.effects.items():
            for levels, effect in effects.items():
                yield _levels(factors, levels), effect

    def shift(self, quantity: str, levels: Mapping[str, str], own: bool) -> float:
        """The sum of the effects that hold at these levels, for own-group faces or for the others."""
        return sum(
            effect.on(quantity, own) for at, effect in self.stated_effects() if at.items() <= levels.items()
        )

    def plus(self, levels: Mapping[str, str], faces: str, quantity: str, amount: float) -> Self:
        """With a further effect at these levels: on `own` faces, on `other` faces or, if blank, on all."""
        factors, cell = CROSSED.join(levels), CROSSED.join(levels.values())
        effects = self.effects.get(factors, {})
        effect = effects.get(cell, Effect())
        if faces:
            effect = effect.model_copy(update={faces: getattr(effect, faces).plus(quantity, amount)})
        else:
            effect = effect.plus(quantity, amount)
        return self.model_copy(update={"effects": self.effects | {factors: effects | {cell: effect}}})


def _levels(factors: str, levels: str) -> dict[str, str]:
    names = factors.split(CROSSED)
    return dict(zip(names, levels.split(CROSSED, len(names) - 1), strict=False))


def load_observer(study_root: Path = SHIPPED) -> ObserverParameters:
    """The study's observer.yaml, or the shipped one where it has none."""
    folder = study_root if (study_root / OBSERVER_FILE).is_file() else SHIPPED
    return YamlFile(folder / OBSERVER_FILE).validate(ObserverParameters)


def study_observer(study: Study) -> ObserverParameters:
    """`load_observer`, refusing an effect of anything that the study does not have."""
    parameters = load_observer(study.root)
    if parameters.effects:
        for place, problem in _strangers(parameters, study):
            raise FacespaceError(
                f"{YamlFile(study.root / OBSERVER_FILE).where('effects', *place)}: {problem}"
            )
    return parameters


def _strangers(parameters: ObserverParameters, study: Study) -> Iterator[tuple[tuple[str, ...], str]]:
    """The place of each unknown name under `effects`, and what is wrong with it."""
    settings, protocols = study.settings, [study.protocol(name) for name in study.protocol_files]
    for file in study.put_aside.values():  # their effects wait for them to come back
        with suppress(FacespaceError):
            protocols.append(read_protocol(YamlFile(file)))
    questions = [question.id for protocol in protocols for question in getattr(protocol, "questions", ())]
    known: dict[str, list[str]] = defaultdict(list)
    for protocol in protocols:
        for factor, levels in protocol.factors.items():
            known[factor] += [level for level in levels if level not in known[factor]]
    known |= {"protocol": [*study.protocol_files | study.put_aside], "visit": [*settings.visits]}
    known |= {factor: [*levels] for factor, levels in settings.compare.items()}
    known |= {"observer_group": [*settings.observer_groups], "face_group": [*settings.face_groups]}

    for factors, effects in parameters.effects.items():
        names = factors.split(CROSSED)
        for name in names:
            if name not in known:
                yield (factors,), f"no protocol has the factor '{name}'. {suggest(name, known)}"
        for levels, effect in effects.items():
            if len(at := _levels(factors, levels)) < len(names):
                example = CROSSED.join(next(iter(known[name]), "...") for name in names)
                yield (factors, levels), f"give one level of each factor, as in '{example}'."
            for name, level in at.items():
                if level not in known[name]:
                    yield (factors, levels), f"{name} has no '{level}'. {suggest(level, known[name])}"
            for asked in (*effect.ratings, *effect.own.ratings, *effect.other.ratings):
                if asked not in questions:
                    yield (factors, levels), f"no protocol asks '{asked}'. {suggest(asked, questions)}"
