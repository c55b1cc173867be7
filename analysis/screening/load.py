"""A batch of files, read, screened and made into a dataset, with the status of every one."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from ...common.errors import FacespaceError, listing
from ...data.columns import KINDS, SHOWN_FACES, SHOWN_GROUPS
from ...data.loading import duplicates, inclusion
from ...data.loading.factor_columns import factor_name
from ...data.loading.find_files import Found, find_files
from ...data.loading.inclusion import Exclusion, SessionStatus
from ...data.loading.labels import rename_groups
from ...data.loading.read_trials import read_trials
from ...data.loading.validate import clean
from ...data.recording.ledgers import AMENDMENTS, WITHDRAWN, ledger_files, read_ledger
from ...data.recording.registry import recover_backups
from ...data.recording.session import Event, ShownImage
from ...protocols.analysis_options import AnalysisOptions
from ...protocols.own_groups import NO_OWN_GROUP, own_groups, renamed_own
from ...protocols.study import QualityRules, Study
from ...protocols.tasks import all_tasks, task_named
from ...protocols.tasks.base import USUAL_RANGES, declines
from ...stimuli.faceset import IN_COLOUR, FaceSet
from ...stimuli.study_faces import load_face_set
from ..dataset import Dataset
from . import selection
from .delays import check_hours, measure_delays
from .pooling import Sample, form_samples
from .quality import check_sessions
from .records import Records
from .reversed_labels import turn_reversed_answers
from .sexes import uneven_sexes
from .tidy import factors_of, scored_trials

_STATUS_COLUMNS = ("participant", "observer_group", "protocol", "kind", "rows")


@dataclass(frozen=True, eq=False)
class Batch:
    statuses: list[SessionStatus]
    trials: pd.DataFrame  # every row that was read, cleaned
    kind: str
    study: Study | None
    found: Found
    records: Records
    samples: list[Sample]
    amendments: list[Event]
    face_sets: list[FaceSet]  # the study's
    cautions: list[str]
    pooled_over: list[str]  # cautions that change what every result means

    @cached_property
    def included(self) -> list[SessionStatus]:
        return [status for status in self.statuses if not status.reason]

    @property
    def faulty(self) -> list[SessionStatus]:
        """Files that look like data but cannot be used."""
        tables = set(self.found.tables)
        return [
            status
            for status in self.statuses
            if status.exclusion in (Exclusion.UNREADABLE, Exclusion.CLASH)
            or (status.exclusion == Exclusion.NOT_TRIAL_DATA and status.file in tables)
        ]

    def check(self, strict: bool = False) -> None:
        if not self.statuses:
            raise FacespaceError(
                "No data were found. Run or simulate some sessions, or name the files to read."
            )
        if strict and self.faulty:
            files = listing(status.label for status in self.faulty)
            raise FacespaceError(f"--strict is set, and {files} cannot be used. Nothing was written.")

    def table(self) -> pd.DataFrame:
        """What became of each session, and of each file that held none."""
        try:
            base = Path(os.path.commonpath({status.file.parent for status in self.statuses}))
        except ValueError:  # no files, or files on several drives
            base = None
        rows = []
        for status in sorted(self.statuses, key=lambda status: (str(status.file), status.participant)):
            row = {"file": (status.file.relative_to(base) if base else status.file).as_posix()}
            row |= {column: getattr(status, column) for column in _STATUS_COLUMNS}
            verdict = {"included": not status.reason, "reason": status.reason}
            remarks = {"flags": "; ".join(status.flags), "notes": "; ".join(status.notes)}
            later = {"analysed_as": "" if status.reason else status.sample, "delay": status.delay}
            rows.append(
                row | verdict | remarks | {"session_id": status.session_id, "sha256": status.sha256} | later
            )
        return pd.DataFrame(rows)

    def require(self, task: str) -> None:
        """Says why, if the task's sessions were all left out."""
        theirs = [status for status in self.statuses if status.task == task]
        if theirs and all(status.reason for status in theirs):
            reasons = listing(dict.fromkeys(status.reason for status in theirs), 3)
            raise FacespaceError(f"Every {task} session was left out ({reasons}).")

    def dataset(self, statuses: Sequence[SessionStatus] | None = None) -> Dataset:
        """Of one sample for each task, or of ratings that ask different questions. By default, of all."""
        statuses = self.included if statuses is None else statuses
        by_task = {task: [status for status in statuses if status.task == task] for task in all_tasks()}
        factors = {task: factors_of(self.trials, some) for task, some in by_task.items() if some}
        trials = {
            task: scored_trials(self.trials, by_task[task], task_named(task), factors[task])
            for task in factors
        }
        trials = {task: table for task, table in trials.items() if len(table)}
        face_sets = {task: faces for task in trials if (faces := self._faces_of(by_task[task], trials[task]))}
        settings = self.study.settings if self.study else None
        options, seed = (settings.analysis, settings.seed) if settings else (AnalysisOptions(), 0)
        simulated = self.kind == "simulated"
        return Dataset(trials, face_sets, self.questionnaire(statuses), options, seed, simulated, factors)

    def questionnaire(self, statuses: Sequence[SessionStatus]) -> pd.DataFrame:
        renamed = self.study.settings.renamed if self.study else {}
        answers = [
            (status.participant, status.protocol, _item(event, renamed), _response(event), event["label"])
            for status in sorted(statuses, key=lambda status: (status.participant, status.protocol))
            for event in status.events
            if event["event"] == "answer"
        ]
        questionnaire = pd.DataFrame(
            answers, columns=["participant", "protocol", "item", "response", "label"]
        )
        return questionnaire.astype({"response": float})

    def confounds(self) -> Iterator[str]:
        """Cautions about the faces that each sample saw, where their set is at hand."""
        for sample in (sample for sample in self.samples if sample.included and self.face_sets):
            theirs = self.trials["session"].isin([status.number for status in sample.included])
            shown = self.trials.loc[theirs & (self.trials["phase"] != "practice"), [*SHOWN_FACES]]
            if faces := self._faces_of(sample.included, shown):
                known = faces.identities.keys() & _faces_in(shown)
                yield from uneven_sexes(sample.name, [faces.identities[face] for face in known])

    def _faces_of(self, statuses: list[SessionStatus], trials: pd.DataFrame) -> FaceSet | None:
        """The set that the sessions showed. For tables that do not say, the only one with all their faces."""
        designs = dict.fromkeys(filter(None, map(self.records.design, statuses)))
        if images := {image for design in designs for image in design.images}:
            holding = (faces for faces in self.face_sets if _holds(faces, images))
            return max(holding, key=lambda faces: faces.folder.name == statuses[-1].stimuli, default=None)
        if recorded := {status.stimuli_hash for status in statuses} - {""}:
            return next((faces for faces in self.face_sets if recorded == {faces.fingerprint}), None)
        shown = _faces_in(trials)
        fitting = [faces for faces in self.face_sets if shown and shown <= set(faces.faces.index)]
        return fitting[0] if len(fitting) == 1 else None


def load_batch(
    paths: Sequence[Path],
    study: Study | None,
    kind: str | None = None,
    protocols: Sequence[str] = (),
    factors: Sequence[str] = (),
) -> Batch:
    """Read and screen the files under `paths`, or else those of the study. `factors` are columns' names."""
    factors = [*map(factor_name, factors)]
    if study:
        recover_backups(study)
    found = find_files(paths or ([study.data] if study and study.data.exists() else []))
    if study:  # they hold wherever the sessions are
        found.withdrawals += [file for kind in KINDS for file in ledger_files(study.data / kind, WITHDRAWN)]
        found.amendments += ledger_files(study.data / "real", AMENDMENTS)
    cautions: list[str] = []
    face_sets = list(_face_sets(study, cautions)) if study else []
    groups = [*study.settings.face_groups, *study.settings.observer_groups] if study else []
    renamed = study.settings.renamed if study else {}
    files, rows = read_trials(found.tables, factors)
    selection.check_factors(factors, rows, files)
    trials, problems = clean(rows, groups, [face for faces in face_sets for face in faces.faces.index])
    rename_groups(trials, renamed)
    statuses, records = inclusion.session_statuses(trials, files, found), Records(found, study)
    for status in statuses:  # corrections have the names of their day
        status.observer_group = renamed.get(status.observer_group, status.observer_group)
        status.own_group = renamed_own(status.own_group, renamed)
    selection.settle_sites(statuses, study.settings.site if study else "")
    selection.note_levels(trials, statuses)
    rules, exclusions = (study.settings.quality, study.settings.exclusions) if study else (QualityRules(), ())

    # The first reason to leave a session out is the one that it keeps, so the order of these steps matters.
    inclusion.leave_out_withdrawn(statuses, found)
    for number, problem in problems.items():
        statuses[number].leave_out(Exclusion.UNREADABLE, problem)
    kind = selection.choose_kind(statuses, kind)
    selection.choose_protocols(statuses, protocols)
    trials = duplicates.drop_repeated_rows(trials, statuses)
    duplicates.leave_out_copies(trials, statuses)
    # Excluding one named session settles a clash, so it comes first.
    unmatched = selection.exclude_by_hand(statuses, [entry for entry in exclusions if entry.session])
    duplicates.leave_out_clashes(statuses)
    cautions += turn_reversed_answers(trials, statuses, records)
    failed = list(check_sessions(trials, statuses, rules))
    for number, check, finding in failed:
        statuses[number].flags.append(finding)
        if check == "unfinished" and check in rules.exclude:
            statuses[number].leave_out(Exclusion.UNFINISHED, finding)
    unmatched += selection.exclude_by_hand(statuses, [entry for entry in exclusions if not entry.session])
    measure_delays(trials, statuses, records, rules)
    check_hours(statuses, rules)

    amendments = read_ledger(found.amendments, "amendment") if kind == "real" else []
    samples, doubts = form_samples(statuses, records, study, amendments)
    cautions += [*doubts, *selection.people_in_two_groups(statuses)]
    pooled_over = [*selection.unused_factors(statuses, files), *selection.dropped_factors(statuses)]
    for number, check, finding in failed:
        if check in rules.exclude:
            statuses[number].leave_out(Exclusion.QUALITY, finding)
    cautions += [f"study.yaml excludes '{entry.participant}', but no session matches." for entry in unmatched]
    _settle_own_groups(trials, statuses, study)
    statuses += inclusion.file_statuses(statuses, files, found)
    batch = Batch(
        statuses, trials, kind, study, found, records, samples, amendments, face_sets, cautions, pooled_over
    )
    cautions += batch.confounds()
    return batch


def _faces_in(trials: pd.DataFrame) -> set[str]:
    return {face for column in SHOWN_FACES if column in trials for face in trials[column].unique()} - {""}


def _holds(faces: FaceSet, images: Iterable[ShownImage]) -> bool:
    """A set that is now shown in colour still has the files that earlier sessions showed in grey."""
    return all(
        faces.hashes.get(image[:2], "").removeprefix(IN_COLOUR) == image.sha256.removeprefix(IN_COLOUR)
        for image in images
    )


def _settle_own_groups(trials: pd.DataFrame, statuses: list[SessionStatus], study: Study | None) -> None:
    """As the study says, or else as recorded, or else the face group of the same name."""
    shown = {group for column in SHOWN_GROUPS for group in trials[column].cat.categories} - {""}
    declared = study.settings.observer_groups if study else {}
    unnamed = next((group for group in shown if group.casefold() == "own"), None)

    def fits(own: str) -> bool:
        return own in (*shown, NO_OWN_GROUP) or not shown.isdisjoint(own_groups(own))

    for status in statuses:
        candidates = declared.get(status.observer_group), status.own_group, status.observer_group, unnamed
        status.own_group = next((own for own in candidates if own and fits(own)), "")
        status.observer_group = status.observer_group or status.own_group or "all"


def _response(answer: Event) -> float | None:
    """Format 1 gave "prefer not to say" a place on the scale, and took any age."""
    low, high = USUAL_RANGES.get(answer["item"].casefold(), (-np.inf, np.inf))
    typed = str(answer["label"]).isdecimal()
    refused = declines(str(answer["label"])) or (typed and not low <= int(answer["label"]) <= high)
    return None if refused else answer["response"]


def _item(answer: Event, renamed: Mapping[str, str]) -> str:
    """An item about a face group ends in its name."""
    ends = (old for old in sorted(renamed, key=len, reverse=True) if answer["item"].endswith(f"_{old}"))
    return next((answer["item"].removesuffix(old) + renamed[old] for old in ends), answer["item"])


def _face_sets(study: Study, cautions: list[str]) -> Iterator[FaceSet]:
    for manifest in sorted(study.stimuli.glob("[!.]*/manifest.csv")):
        try:
            faces = load_face_set(study, manifest.parent.name)
            _ = faces.hashes  # every image is there
            yield faces
        except FacespaceError as error:
            cautions.append(f"The face set '{manifest.parent.name}' was not used. {error}")
