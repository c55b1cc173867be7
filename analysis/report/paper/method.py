"""A Method section: of a study as it was run, or as it is planned."""

from collections.abc import Iterable, Iterator, Sequence
from importlib.metadata import version

from ....common.errors import joined
from ....data.columns import SHOWN_GROUPS
from ....protocols.study import QualityRules, StudySettings
from ....protocols.tasks import task_named
from ...people.visits import planned_visit_sentences, visit_sentences
from ...results import Result
from ...screening.load import Batch
from ..blocks import Section, Text
from . import materials, people, procedure
from .recorded import Procedure, Sessions, by_protocol, in_sessions
from .text import gap, paragraphs


def method_section(batch: Batch, results: Sequence[Result], recorded: Sequence[Sessions] = ()) -> Section:
    if not batch.included:
        return Section("Method")
    recorded = recorded or by_protocol(batch)
    procedures = [each.procedure for each in recorded if each.procedure]
    included = in_sessions(batch, batch.included)
    face_groups = {group for column in SHOWN_GROUPS for group in batch.trials.loc[included, column].unique()}
    observer_groups = sorted({status.observer_group for status in batch.included})
    unrecorded = [materials.unrecorded_stimuli(each) for each in recorded if not each.procedure]
    rules = batch.study.settings.quality if batch.study else QualityRules()
    left_out = people.exclusion_rules(rules, any(status.design for status in batch.included))
    analysis = [
        f"Data were analysed with facespace {version('facespace')}.",
        "Tests were two-sided, at α = .05, unless stated otherwise.",
        *([f"The rule was that a session is left out if {joined(left_out, 'or if')}."] if left_out else []),
        "Practice and interrupted trials were not analysed, and unanswered trials were treated as missing.",
    ]
    choices = dict.fromkeys(choice for result in results for choice in result.choices)
    topics = [
        ("Participants", people.participants(batch)),
        *(("Stimuli", each) for each in (*materials.stimuli(procedures), *unrecorded)),
        ("Apparatus", materials.apparatus(batch)),
        (
            "Design",
            [
                *procedure.design(sorted(face_groups - {""}), observer_groups, procedures),
                *visit_sentences(batch),
            ],
        ),
        *((_heading(each.name, len(recorded)), procedure.as_run(each)) for each in recorded),
        ("Amendments", (sentence for each in recorded for sentence in procedure.amendments(each))),
    ]
    return Section("Method", [*_written(topics), *paragraphs([*analysis, *choices], "Analysis")])


def planned_sections(settings: StudySettings, procedures: Sequence[Procedure]) -> list[Section]:
    """The Method, in the past tense as the paper will have it, and then the tests and the exclusions."""
    who = [
        f"Participants were of observer group{'s' * (len(settings.observer_groups) > 1)} "
        f"{joined(settings.observer_groups)}.",
        *people.whose_faces(settings.observer_groups),
        gap("how many there will be and why (see facespace power); who may take part; and their reward"),
    ]
    degrees = settings.display.face_degrees
    apparatus = [
        f"Stimuli were shown by facespace {version('facespace')} with PsychoPy (Peirce et al., 2019).",
        f"Images were {degrees:g}° high." if degrees else gap("the faces' visual angle"),
        gap("the screens and the viewing distance"),
    ]
    method = [
        ("Participants", who),
        *(("Stimuli", each) for each in materials.stimuli(procedures)),
        ("Apparatus", apparatus),
        (
            "Design",
            [
                *procedure.design(settings.face_groups, settings.observer_groups, procedures),
                *planned_visit_sentences(settings),
            ],
        ),
        *((_heading(each.name, len(procedures)), procedure.as_set_up(each)) for each in procedures),
    ]
    tests: dict[tuple[str, ...], list[str]] = {}
    for each in procedures:
        planned = getattr(task_named(each.protocol.task).module("analysis"), "planned", None)
        sentences = planned(each.protocol, settings.analysis) if planned else [gap("the planned tests")]
        tests.setdefault(tuple(sentences), []).append(each.name)
    exclusions = [
        f"A session will be left out if {joined(people.exclusion_rules(settings.quality), 'or if')}.",
        "Any other quality check only flags a session, and the main results will be given with and without "
        "the sessions that are flagged or excluded.",
        "Practice and interrupted trials will not be analysed, and unanswered trials will count as missing.",
    ]
    return [
        Section("Method", [*_written(method)]),
        Section(
            "Planned tests", [*_written((f"Tests of {joined(names)}", each) for each, names in tests.items())]
        ),
        Section("Exclusions", [Text(" ".join(exclusions))]),
    ]


def _heading(name: str, protocols: int) -> str:
    return "Procedure" + f": {name}" * (protocols > 1)


def _written(topics: Iterable[tuple[str, Iterable[str]]]) -> Iterator[Text]:
    """Those that have words. A heading is not repeated."""
    last = ""
    for heading, sentences in topics:
        if text := " ".join(sentences):
            yield Text(text, "" if heading == last else heading)
            last = heading
