"""Small pieces of a paper's prose, and which of its words are italic or left for the lab."""

import re
from collections.abc import Iterable, Iterator
from typing import Literal

from ..blocks import Text

_LONG = 700  # letters, past which a paragraph ends
# A gap; a statistic; and, in a reference, the journal and its volume.
_STYLED = re.compile(
    r"(?P<gap>\[To (?:add|consider): .*?\](?= |$))"
    r"|(?<![\w′])(?:[tFr](?=\(\d)|(?:M|SD|SE|Mdn|N|n|d|r|p)(?= [=<>] )|[dA](?=′)|t(?= tests?\b))"
    r"|(?<=[.?] )e?[A-Z][^.?]+, \d+(?=(?:\(\d+\))?, (?:\d+–\d+|(?:Article )?e?\d+)\.$)"
)


def gap(what: str) -> str:
    """A place for what only the lab knows."""
    return f"[To add: {what}.]"


def styled(text: str) -> Iterator[tuple[str, Literal["plain", "italic", "gap"]]]:
    """The text in runs, with APA's italics.

    >>> [run for run, style in styled("so t(9) = 2.10, p = .065. [To add: the place.]") if style != "plain"]
    ['t', 'p', '[To add: the place.]']
    """
    start = 0
    for found in _STYLED.finditer(text):
        yield text[start : found.start()], "plain"
        yield found[0], "gap" if found["gap"] else "italic"
        start = found.end()
    yield text[start:], "plain"


def paragraphs(sentences: Iterable[str], heading: str) -> Iterator[Text]:
    """Of a length that can be read, with the heading on the first. A pointer or a gap starts none."""
    texts: list[str] = []
    for sentence in sentences:
        if texts and (len(texts[-1]) < _LONG or sentence.startswith(("See ", "["))):
            texts[-1] += f" {sentence}"
        else:
            texts.append(sentence)
    return (Text(text, "" if place else heading) for place, text in enumerate(texts))


def span(values: Iterable[float], form: str = "g") -> str:
    """From the least to the greatest, or the one value."""
    ordered = sorted(values)
    return " to ".join(dict.fromkeys(f"{value:{form}}" for value in (ordered[0], ordered[-1])))
