"""The Method text on who took part, and on who is left out."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

import pandas as pd

from ....common.errors import counted, joined
from ....data.loading.inclusion import Exclusion, SessionStatus
from ....protocols.own_groups import own_groups
from ....protocols.study import QualityRules
from ...screening.delays import in_units
from ...screening.load import Batch
from ...wording import number
from .recorded import in_sessions
from .text import gap, span

_NOT_PARTICIPANTS = (
    *(Exclusion.NOT_TRIAL_DATA, Exclusion.NO_TRIALS, Exclusion.COPY),
    *(Exclusion.KIND, Exclusion.PROTOCOL),
)


def head_count(statuses: Sequence[SessionStatus]) -> str:
    """Such as `3 participants (2 in observer group A and 1 in observer group B)`."""
    groups = Counter(group for _, group in {(each.participant, each.observer_group) for each in statuses})
    people = counted(len({each.participant for each in statuses}), "participant")
    if len(groups) == 1:
        return people + "".join(f" of observer group {group}" for group in groups if group != "all")
    return (
        f"{people} "
        f"({joined(f'{count} in observer group {group}' for group, count in sorted(groups.items()))})"
    )


def participants(batch: Batch) -> Iterator[str]:
    yield f"The data of {head_count(batch.included)} were analysed."
    own = {status.observer_group: status.own_group for status in batch.included}
    yield from whose_faces(dict(sorted(own.items())))
    yield from _age_and_sex(batch)
    yield from _left_out(batch)
    yield from _interruptions(batch)
    yield gap(
        "how participants were recruited, assigned to an observer group and rewarded; the ethics approval "
        "and consent; and how the sample size was decided"
    )


def whose_faces(own: Mapping[str, str]) -> Iterator[str]:
    clauses = [
        f"{joined(own_groups(stored) or ['no'])} faces for {observers} observers"
        for observers, stored in own.items()
        if stored
    ]
    yield from [f"The own-group faces were {joined(clauses)}."] if clauses else []


def _age_and_sex(batch: Batch) -> Iterator[str]:
    group_of = {status.participant: status.observer_group for status in batch.included}
    answers = batch.questionnaire(batch.included).dropna(subset="response")
    answers = answers.assign(
        item=answers["item"].map(str.casefold), group=answers["participant"].map(group_of)
    )
    answers = answers.drop_duplicates(["participant", "item"])
    sizes = Counter(group_of.values())
    for group, size in sorted(sizes.items()):
        theirs = answers[answers["group"] == group]
        facts = [_told(item, theirs[theirs["item"] == item], size) for item in ("age", "sex", "gender")]
        if any(facts):
            whose = f"In observer group {group}," if len(sizes) > 1 else "By their own report,"
            yield f"{whose} {'; '.join(filter(None, facts))}."
    asked = set(answers["item"])
    if lacking := ["age"] * ("age" not in asked) + ["sex"] * (not asked & {"sex", "gender"}):
        yield gap(f"the participants' {joined(lacking)}, which the sessions do not record")


def _told(item: str, answers: pd.DataFrame, people: int) -> str:
    if answers.empty:
        return ""
    if answers["label"].map(lambda label: str(label).isdecimal()).all():
        years = answers["label"].astype(int)
        spread = f" (M = {number(years.mean(), 1)}, SD = {number(years.std(), 1)})" * (len(years) > 1)
        told = f"{span(years)}{' years' * (item == 'age')}{spread}"
    else:
        told = joined(f"“{label}” for {count}" for label, count in answers["label"].value_counts().items())
    return f"{item} was {told}" + f", and not given by {people - len(answers)}" * (len(answers) < people)


def _left_out(batch: Batch) -> Iterator[str]:
    lost = [each for each in batch.statuses if each.exclusion and each.exclusion not in _NOT_PARTICIPANTS]
    if not lost:
        yield "No session was left out."
    for exclusion in Exclusion:
        if some := [each for each in lost if each.exclusion == exclusion]:
            told = exclusion in (Exclusion.MANUAL, Exclusion.QUALITY)
            reasons = dict.fromkeys(each.reason for each in some)
            why = "; ".join(reasons) if told else exclusion.phrase
            yield (
                f"A further {counted(len(some), 'session')} {'were' if some[1:] else 'was'} left out ({why})."
            )
    if flagged := [each for each in batch.included if each.flags]:
        flags = dict.fromkeys(flag for each in flagged for flag in each.flags)
        which = f" ({'; '.join(flags)})" * (len(flags) < 4)
        yield f"Quality checks flagged {len(flagged)} of the sessions that were kept{which}."


def _interruptions(batch: Batch) -> Iterator[str]:
    if resumed := sum(any(event["event"] == "resume" for event in each.events) for each in batch.included):
        yield f"Of the sessions that were kept, {resumed} had been stopped and resumed."
    if cut := int((in_sessions(batch, batch.included) & (batch.trials["interrupted"] == 1)).sum()):
        yield (
            f"Pauses and stops cut short {counted(cut, 'trial')}, which {'were' if cut > 1 else 'was'} not "
            f"analysed."
        )


def exclusion_rules(rules: QualityRules, recorded: bool = True) -> list[str]:
    """What leaves a session out, each as the end of `A session is left out if`.

    Only of a session that facespace `recorded` can it be told that it was unfinished or late.
    """
    checks = {
        "unfinished": "it is unfinished",
        "missing": f"over {rules.max_missing:.0%} of its answers are missing",
        "one_key": f"{rules.max_same_key:.0%} or more of its answers to a question are the same",
        "too_fast": f"over {rules.max_fast:.0%} of its answers come within {rules.fast_rt:g} s",
        "chance": f"its accuracy is not above chance (one-sided, α = {rules.chance_p:g})",
        "timing": f"over {rules.max_mistimed:.0%} of its trials are mistimed by over "
        f"{1000 * rules.timing_tolerance:g} ms or {counted(rules.max_dropped_frames, 'frame')}",
        "off_hours": "its visit is outside the planned hours",
        "long_gap": f"it is paused for over {in_units(rules.max_gap)}",
    }
    late = f"a memory test comes over {in_units(rules.max_delay)} later than planned"
    used = [checks[check] for check in rules.exclude if recorded or check != "unfinished"]
    return [*used, *[late] * recorded]
