"""Sentences on a protocol for the Method text, which hold at every level of its factors."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from ...common.errors import joined
from .base import KeyedProtocol, PacedProtocol, Protocol
from .declaration import Row

Words = Callable[[Any], str]


def seconds(value: float) -> str:
    return f"{value:g} s"


def quoted(text: str) -> str:
    return f"“{' '.join(text.split())}”"


def stated(protocol: Protocol, setting: str, words: Words = seconds) -> str:
    """A setting's value, or its value at each level of the factor that varies it."""
    for factor, levels in protocol.factors.items():
        values = {level: words(getattr(protocol.at({factor: level}), setting)) for level in levels}
        if len({*values.values()}) > 1:
            return joined(
                [value if value == level else f"{value} ({level})" for level, value in values.items()], "or"
            )
    return words(getattr(protocol.in_every_cell()[0], setting))


def ever(protocol: Protocol, setting: str, other_than: object) -> bool:
    return any(getattr(settings, setting) != other_than for settings in protocol.in_every_cell())


def scale_words(labels: Sequence[str]) -> str:
    """Every label as it was shown, or the ends where the points between them have none."""
    if all(labels):
        return joined([*map(quoted, labels)], "or")
    return f"a point from 1 ({quoted(labels[0])}) to {len(labels)} ({quoted(labels[-1])})"


def order_words(protocol: Protocol) -> str:
    orders = {
        "blocked": "blocked by face group in counterbalanced order",
        "mixed": "with the face groups mixed",
    }
    return stated(protocol, "order", orders.__getitem__)


def count_sentences(protocol: Protocol, plan: list[Row], **counts: Words) -> Iterator[str]:
    """After numbers that were counted in one person's plan: the settings by which others' numbers differ."""
    for factor in protocol.between:
        if varied := [name for name in counts if name in protocol.varied_by(factor)]:
            yield f"Those numbers hold for the level {plan[0][factor]} of {in_words(factor)}."
            yield from (f"There were {stated(protocol, name, counts[name])}." for name in varied)


def design_sentences(protocol: Protocol) -> Iterator[str]:
    """The factors, what their levels change, and how they are counterbalanced."""
    listed = getattr(protocol, "trial_list", ())  # its rows have fixed levels
    for factor, levels in protocol.factors.items():
        if factor in protocol.between:
            how = "between participants, who were assigned to its levels in turn"
        elif listed:
            how = "within participants, as the list of trials had it"
        elif factor in protocol.blocked:
            how = "within participants, in blocks whose order followed a Latin square"
        else:
            how = "within participants, with its levels mixed at random"
        yield f"{in_words(factor).capitalize()} ({joined(levels, 'or')}) varied {how}."
        for setting in protocol.varied_by(factor):
            if setting.endswith("instructions"):
                yield f"The {in_words(setting)} were {stated(protocol, setting, _as_read)}."
    if protocol.within and not listed:
        yield (
            "Within each face group the items were divided evenly among the conditions, and rotated through "
            "them across participants."
        )


def picture_sentences(protocol: Protocol) -> Iterator[str]:
    if ever(protocol, "rotation", 0):
        yield f"Faces were shown {stated(protocol, 'rotation', turned)}."
    if ever(protocol, "fixation", 0):
        yield f"A fixation cross came before each face for {stated(protocol, 'fixation')}."


def key_sentences(
    protocol: KeyedProtocol, own_keys: Mapping[str, Sequence[str]] | None = None
) -> Iterator[str]:
    """`own_keys` has each question's keys, which are none where it takes the protocol's."""

    def named(keys: Sequence[str]) -> str:
        return f"the keys {joined([key.upper() for key in keys])}" if keys else "the number keys from 1 up"

    ways = [f"{named(keys)} for {in_words(question)}" for question, keys in (own_keys or {}).items() if keys]
    if not own_keys or len(ways) < len(own_keys):
        ways.append("otherwise " * bool(ways) + stated(protocol, "keys", named))
    swapped = ", which was reversed for half of the participants" * ever(
        protocol, "counterbalance_keys", False
    )
    yield f"Answers were given with {joined(ways)}, in the order of their labels{swapped}."


def rest_sentences(protocol: Protocol, trials: str) -> Iterator[str]:
    if ever(protocol, "break_every", 0):
        most = stated(protocol, "break_every", lambda count: f"at most {count}" if count else "any number of")
        yield f"Between rests there were {most} {trials}."


def pace_sentences(protocol: PacedProtocol) -> Iterator[str]:
    pace = stated(protocol, "pace", {"fixed": "for", "self": "until the answer, for at most"}.__getitem__)
    yield (
        f"Faces to be judged were shown {pace} {stated(protocol, 'duration')}, with "
        f"{stated(protocol, 'blank')} between, {order_words(protocol)}."
    )
    yield from picture_sentences(protocol)
    yield from rest_sentences(protocol, "faces to judge")


def turned(degrees: int) -> str:
    return {0: "upright", 180: "upside down"}.get(degrees % 360, f"turned {degrees % 360}° clockwise")


def in_words(name: str) -> str:
    return name.replace("_", " ")


def _as_read(instructions: object) -> str:
    return quoted(instructions) if isinstance(instructions, str) else "other instructions"
