"""The Method text on the design, the procedure and any changes to them."""

import math
from collections.abc import Collection, Iterator, Sequence

from ....common.errors import counted, joined, listing
from ....protocols.tasks import task_named
from ....protocols.tasks.declaration import rows_by_phase
from ....protocols.tasks.method import design_sentences, quoted
from ...screening.delays import in_units
from ...screening.pooling import is_amended
from ..layout.papers import PAPERS, following
from .people import head_count
from .recorded import Procedure, Sessions, in_sessions
from .text import gap, span


def design(
    face_groups: Collection[str], observer_groups: Collection[str], procedures: Sequence[Procedure]
) -> Iterator[str]:
    between = f", and observer group ({', '.join(observer_groups)}) between them" * (len(observer_groups) > 1)
    if len(face_groups) > 1:
        yield f"Face group ({', '.join(face_groups)}) varied within participants{between}."
    for each in procedures:
        if sentences := [*design_sentences(each.protocol)]:
            yield from [f"The {each.name} protocol had factors of its own."] * (
                len(procedures) > 1
            ) + sentences
    papers = {each.name: following(each.protocol, each.face_groups) for each in procedures}
    for year, paper in PAPERS.items():
        if names := [name for name, followed in papers.items() if followed and followed.year == year]:
            yield f"The {joined(names)} protocol{'s' * (len(names) > 1)} followed {paper}."


def as_set_up(procedure: Procedure) -> Iterator[str]:
    protocol, groups = procedure.protocol, procedure.face_groups
    faces = f"{'computer-generated ' * procedure.generated}faces of groups {joined(groups)}"
    if protocol.consent:
        yield "Participants gave their consent on the screen."
    yield from task_named(protocol.task).method(protocol, procedure.plan, faces)
    if practice := rows_by_phase(procedure.plan)["practice"]:
        yield f"A practice of {counted(practice, 'trial')} with other faces came first."
    if procedure.conditions > 1:
        yield f"Participants were assigned in turn to {procedure.conditions} counterbalanced conditions."
    if protocol.questionnaire:
        asked = (
            quoted(item.text.replace("{group}", "…"))
            + (f" ({', '.join(item.labels)})" if item.labels else "")
            for item in protocol.questionnaire
        )
        yield f"A questionnaire asked: {'; '.join(asked)}."


def as_run(sessions: Sessions) -> Iterator[str]:
    statuses = sessions.statuses
    yield f"The {statuses[0].task} task had {head_count(statuses)}."
    yield from as_set_up(sessions.procedure) if sessions.procedure else _from_trials(sessions)
    if delays := sorted(status.delay for status in statuses if math.isfinite(status.delay)):
        ends = " to ".join(dict.fromkeys(map(in_units, (delays[0], delays[-1]))))
        yield f"As measured, the test began {ends} after the last face was learned."
    onsets = sessions.batch.trials.loc[in_sessions(sessions.batch, statuses), ["session", "onset"]]
    if sessions.procedure and math.isfinite(length := onsets.groupby("session")["onset"].max().median()):
        yield f"The median session took {in_units(length)} up to its last trial."


def _from_trials(sessions: Sessions) -> Iterator[str]:
    """What another program's table shows of its procedure."""
    trials = sessions.trials
    if len(trials):
        people = trials.groupby("participant")
        yield f"Each did {span(people.size())} trials" + (
            f", of which {span(people['studied'].sum())} showed a studied face."
            if "studied" in trials
            else "."
        )
        if "studied" in trials and (named := trials[trials["face"] != ""]).size:
            swapped = named.groupby("face")["studied"].nunique() > 1
            yield f"Of the {len(swapped)} faces, {swapped.sum()} were old for some people and new for others."
        if "scale_max" in trials and trials["response"].notna().any() and trials["scale_max"].notna().any():
            points = (trials["scale_max"] - trials.get("scale_min", 1) + 1).dropna()
            yield f"Answers were on a scale of {span(points)} points."
        elif "said_old" in trials:
            yield "Answers were analysed as old or new."
    yield "The files do not record the procedure."
    yield gap("the instructions, the question, the timing and order of trials, and any recoding of answers")


def amendments(sessions: Sessions) -> Iterator[str]:
    batch, first = sessions.batch, sessions.statuses[0]
    (sample,) = (each for each in batch.samples if first in each.statuses)
    for each in batch.amendments:
        if each["protocol"] == first.protocol and is_amended(sample, each):
            yield (
                f"The {first.protocol} protocol was amended on {each['time'][:10]}, after "
                f"{counted(len(each['sessions']), 'session')} had begun: {'; '.join(each['changes'])}. The "
                f"reason was: {each['reason'].rstrip('.')}."
            )
    # Those at other levels are compared with it.
    alike = {each.protocol for each in sample.statuses if each.levels == first.levels}
    if others := sorted(alike - {first.protocol}):
        yield f"The sessions of {first.protocol} were pooled with those of {listing(others)}."
    if (
        batch.study
        and batch.study.settings.quality.pool_designs
        and len(sample.designs) > len(sample.protocols)
    ):
        yield (
            f"Sessions of {first.protocol} with different settings were pooled, and the first's are "
            f"given here."
        )
