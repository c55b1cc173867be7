"""The results in parts, one for each protocol: what is in view, and what is folded."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count, groupby
from typing import NamedTuple

from ...findings import Finding, Verdict
from ...results import Result
from ...wording import observers_named
from ..blocks import BesidePaper, Block, Plot, Table
from ..figures import in_words

# The findings that answer a study's question, the most telling first.
LEADING = (
    "factor_by_face_group",
    "own_group_advantage",
    "factor_effect",
    "face_group_difference",
    "other_group_density",
    "crossover",
    "group_interaction",
    "factor_by_both_groups",
    "factor_by_observer_group",
    "space_predicts_naming",
    "rating_difference",
    "structure_relation",
)
MOST_IN_OPENING = 6
_SENTENCE_END = r"(?=\.(?: [A-Z]|$))"
# A test, in brackets or after a semicolon, that ends a sentence.
_TEST = re.compile(rf"(?: \([^()]*(?:95% CI|\bp [=<>]).*?\)|; over .*?){_SENTENCE_END}")
# A colon or a bracket that numbers follow, or the end of the first sentence.
_NUMBERS = re.compile(r"(?<!\)): (?=[^:]*\.\d)| \((?=[^()]*(\.\d|\d%))|(?<=\.) (?=[A-Z])")


@dataclass(frozen=True, eq=False)
class Stage:
    """A result, and its drawing."""

    result: Result
    blocks: Sequence[Block]

    @property
    def title(self) -> str:
        """Without the protocol, which the part's heading gives."""
        return self.result.title.removesuffix(f": {self.result.protocol}" * self.result.one_of_several)

    @property
    def main(self) -> list[Plot | Table]:
        return [each for each in self.blocks if isinstance(each, Plot | Table) and each.main]

    @property
    def details(self) -> list[Block]:
        return [each for each in self.blocks if not isinstance(each, BesidePaper) and each not in self.main]


class Answer(NamedTuple):
    """Findings of one stage, which are shown together with its cautions."""

    stage: Stage
    findings: list[Finding]


@dataclass(frozen=True, eq=False)
class Part:
    protocol: str
    stages: list[Stage]

    @property
    def title(self) -> str:
        return in_words(self.protocol) or self.stages[0].title

    @cached_property
    def questions(self) -> list[list[Finding]]:
        """The leading findings, by name. Speed is a check on accuracy, and so does not lead."""
        every = [each for stage in self.stages for each in stage.result.findings if each.measure != "rt"]
        leading = [each for each in every if each.finding in LEADING]
        leading = leading or [each for each in every if each.finding == every[0].finding]
        return [[*same] for _, same in groupby(sorted(leading, key=_rank), _rank)]

    def answers(self, chosen: Iterable[Finding] | None = None) -> list[Answer]:
        """The leading findings, or those of them that are chosen, stage by stage."""
        leading = [each for question in self.questions for each in question]
        if chosen is not None:
            leading = [each for each in leading if _among(each, chosen)]
        stages = dict.fromkeys(
            next(s for s in self.stages if _among(each, s.result.findings)) for each in leading
        )
        return [Answer(s, [each for each in leading if _among(each, s.result.findings)]) for s in stages]

    def gist(self, finding: Finding, with_test: bool = True) -> tuple[str, str]:
        """A finding's sentence in two: its plain words, and the numbers and limits that follow."""
        end = numbers.start() if (numbers := _NUMBERS.search(finding.text)) else len(finding.text)
        groups = {each.observer_group for stage in self.stages for each in stage.result.findings} - {""}
        unsaid = len(groups) > 1 and finding.observer_group in groups and "observer" not in finding.text[:end]
        words, rest = finding.text[:end], finding.text[end:]
        rest = rest if with_test else _TEST.sub("", rest, count=1)
        return f"{observers_named(finding.observer_group)}: " * unsaid + words, rest

    def other_findings(self, stage: Stage) -> list[Finding]:
        return [each for each in stage.result.findings if not any(_among(each, q) for q in self.questions)]

    @property
    def in_order(self) -> list[Stage]:
        """Those with the leading findings first."""
        return [*dict.fromkeys([*(answer.stage for answer in self.answers()), *self.stages])]

    @property
    def plots(self) -> list[Plot]:
        return [each for stage in self.in_order for each in stage.main if isinstance(each, Plot)]

    @property
    def tables(self) -> list[Table]:
        return [each for stage in self.in_order for each in stage.main if isinstance(each, Table)]


def _among(finding: Finding, findings: Iterable[Finding]) -> bool:
    """By identity: two protocols may find the very same, and NaN equals nothing."""
    return any(finding is each for each in findings)


def parts_of(stages: Iterable[Stage]) -> list[Part]:
    """The part with the most telling finding comes first."""
    by_protocol: dict[str, list[Stage]] = {}
    for stage in stages:
        if not stage.result.lacks:
            by_protocol.setdefault(stage.result.protocol, []).append(stage)
    parts = [Part(protocol, some) for protocol, some in by_protocol.items()]
    return sorted(parts, key=lambda part: _rank(part.questions[0][0]) if part.questions else (math.inf, 0))


def _rank(finding: Finding) -> tuple[float, int]:
    """Effects of several factors at once come after those of one."""
    place = LEADING.index(finding.finding) if finding.finding in LEADING else len(LEADING)
    return finding.factor.count(" x "), place


def opening_findings(parts: Sequence[Part]) -> list[Finding]:
    """Each part's first question, and then the next most telling, as long as all of its findings fit.

    The study's first question is there whatever its answer. After it, a factor's reliable effect is never
    left out for a finding that is not reliable.
    """
    firsts = [question for part in parts for question in part.questions[:1]]
    later = sorted(
        (question for part in parts for question in _worth_adding(part)), key=lambda each: _rank(each[0])
    )
    first = _in_turn(firsts[0])[:MOST_IN_OPENING] if firsts else []
    rest: list[Finding] = []
    for question in [*firsts[1:], *later]:
        if len(first) + len(rest) + len(question) <= MOST_IN_OPENING:
            rest += question
    effects = [each for part in parts for question in part.questions for each in question if each.factor]
    rest += [each for each in effects if reliable(each) and not _among(each, [*first, *rest])]
    return [*first, *sorted(rest, key=lambda each: not reliable(each))][:MOST_IN_OPENING]


def _in_turn(findings: Sequence[Finding]) -> list[Finding]:
    """One of each observer group, and then the next of each, so that no group is crowded out."""
    turns: dict[str, Iterator[int]] = defaultdict(count)
    return sorted(findings, key=lambda each: next(turns[each.observer_group]))


def reliable(finding: Finding) -> bool:
    return finding.verdict in (Verdict.SUPPORTED, Verdict.OPPOSITE)


def _worth_adding(part: Part) -> list[list[Finding]]:
    """A crossover is the stronger form of the groups' interaction, and one of the two will do."""
    crossed = any(question[0].finding == "crossover" for question in part.questions)
    return [each for each in part.questions[1:] if not (crossed and each[0].finding == "group_interaction")]
