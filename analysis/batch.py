"""A pile of files, read, screened and made into a dataset, with an account of every one."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd

from ..data import accounts as ledger
from ..data import copies
from ..data.accounts import Account
from ..data.cleaning import clean
from ..data.columns import KINDS
from ..data.files import Found, find_files
from ..data.labels import SHOWN_GROUPS
from ..data.reading import read_trials
from ..data.registry import WITHDRAWN, collect_local_rows
from ..data.sessions import Header, Session
from ..protocols.choices import Choices
from ..protocols.errors import FacespaceError, suggest
from ..protocols.study import Quality, Study
from ..protocols.tasks import TASKS
from ..stimuli.faceset import FaceSet
from . import screening
from .dataset import Dataset
from .quality import check_sessions
from .tidy import scored_trials

_ACCOUNT_COLUMNS = ("participant", "observer_group", "protocol", "kind", "rows")


@dataclass(frozen=True, eq=False)
class Batch:
    accounts: list[Account]
    trials: pd.DataFrame  # every row that was read, cleaned
    kind: str
    study: Study | None
    found: Found
    face_sets: dict[str, FaceSet]  # the study's, by fingerprint
    cautions: list[str]

    @cached_property
    def included(self) -> list[Account]:
        return [account for account in self.accounts if not account.reason]

    @property
    def faulty(self) -> list[Account]:
        """Files that look like data but cannot be used."""
        tables = set(self.found.tables)
        return [
            account
            for account in self.accounts
            if account.stage in ("unreadable", "clash")
            or (account.stage == "not trial data" and account.file in tables)
        ]

    def header(self, account: Account) -> Header | None:
        """The session's JSON file, if it came along and can be read."""
        if file := self.found.headers.get(account.session_id):
            with suppress(FacespaceError):
                return Session(file.parent, file.stem).header
        return None

    def table(self) -> pd.DataFrame:
        """What became of each session, and of each file that held none."""
        try:
            base = Path(os.path.commonpath({account.file.parent for account in self.accounts}))
        except ValueError:  # no files, or files on several drives
            base = None
        rows = []
        for account in sorted(self.accounts, key=lambda account: (str(account.file), account.participant)):
            row = {"file": (account.file.relative_to(base) if base else account.file).as_posix()}
            row |= {column: getattr(account, column) for column in _ACCOUNT_COLUMNS}
            verdict = {"included": not account.reason, "reason": account.reason}
            remarks = {"flags": "; ".join(account.flags), "notes": "; ".join(account.notes)}
            rows.append(
                row | verdict | remarks | {"session_id": account.session_id, "sha256": account.sha256}
            )
        return pd.DataFrame(rows)

    def dataset(self, accounts: Sequence[Account] | None = None) -> Dataset:
        """Of the included sessions, unless others are given."""
        accounts = self.included if accounts is None else accounts
        by_task = {task: [account for account in accounts if account.task == task] for task in TASKS}
        trials = {task: scored_trials(self.trials, some, task) for task, some in by_task.items() if some}
        trials = {task: table for task, table in trials.items() if len(table)}
        face_sets = {task: faces for task in trials if (faces := self._faces_of(by_task[task], trials[task]))}
        answers = [
            (account.participant, account.protocol, event["item"], event["response"], event["label"])
            for account in sorted(accounts, key=lambda account: (account.participant, account.protocol))
            for event in account.events
            if event["event"] == "answer"
        ]
        questionnaire = pd.DataFrame(
            answers, columns=["participant", "protocol", "item", "response", "label"]
        )
        settings = self.study.settings if self.study else None
        choices, seed = (settings.analysis, settings.seed) if settings else (Choices(), 0)
        return Dataset(
            trials,
            face_sets,
            questionnaire.astype({"response": float}),
            choices,
            seed,
            self.kind == "simulated",
        )

    def _faces_of(self, accounts: list[Account], trials: pd.DataFrame) -> FaceSet | None:
        """The set that the sessions showed. For tables that do not say, the only one with all their faces."""
        if recorded := {account.stimuli_hash for account in accounts} - {""}:
            return self.face_sets.get(recorded.pop()) if len(recorded) == 1 else None
        shown = set(trials["face" if "face" in trials else "left_face"].unique())
        fitting = [faces for faces in self.face_sets.values() if shown <= set(faces.faces.index)]
        return fitting[0] if len(fitting) == 1 else None


def load_batch(
    paths: Sequence[Path], study: Study | None, kind: str | None = None, protocols: Sequence[str] = ()
) -> Batch:
    """Read and screen the files under `paths`, or else those of the study."""
    if study:
        collect_local_rows(study)
    found = find_files(paths or ([study.data] if study and study.data.exists() else []))
    found.withdrawals += [study.data / kind / WITHDRAWN for kind in KINDS] if study else []
    cautions: list[str] = []
    face_sets = dict(_face_sets(study, cautions)) if study else {}
    groups = [*study.settings.face_groups, *study.settings.observer_groups] if study else []
    files, rows = read_trials(found.tables)
    trials, problems = clean(
        rows, groups, [face for faces in face_sets.values() for face in faces.faces.index]
    )
    accounts = ledger.session_accounts(trials, files, found)
    rules, exclusions = (study.settings.quality, study.settings.exclusions) if study else (Quality(), ())

    ledger.leave_out_withdrawn(accounts, found)
    for number, problem in problems.items():
        accounts[number].leave_out("unreadable", problem)
    kind = screening.choose_kind(accounts, kind)
    _choose_protocols(accounts, protocols)
    trials = copies.drop_repeated_rows(trials, accounts)
    copies.leave_out_copies(trials, accounts)
    # Excluding one named session settles a clash, so it comes first.
    unmatched = screening.exclude_by_hand(accounts, [entry for entry in exclusions if entry.session])
    copies.leave_out_clashes(accounts)
    failed = list(check_sessions(trials, rules))
    for number, check, finding in failed:
        accounts[number].flags.append(finding)
        if check == "unfinished" and check in rules.exclude:
            accounts[number].leave_out("unfinished", finding)
    unmatched += screening.exclude_by_hand(accounts, [entry for entry in exclusions if not entry.session])
    screening.keep_comparable(accounts, rules.pool_designs)
    cautions += [*screening.mismatched_faces(accounts), *screening.people_in_two_groups(accounts)]
    for number, check, finding in failed:
        if check in rules.exclude:
            accounts[number].leave_out("quality", finding)
    cautions += [f"study.yaml excludes '{entry.participant}', but no session matches." for entry in unmatched]
    _settle_own_groups(trials, accounts, study)
    accounts += ledger.file_accounts(accounts, files, found)
    return Batch(accounts, trials, kind, study, found, face_sets, cautions)


def _face_sets(study: Study, cautions: list[str]) -> Iterator[tuple[str, FaceSet]]:
    for manifest in sorted(study.stimuli.glob("[!.]*/manifest.csv")):
        try:
            faces = FaceSet.load(manifest.parent, study.settings.face_groups)
            yield faces.fingerprint, faces
        except FacespaceError as error:
            cautions.append(f"The face set '{manifest.parent.name}' was not used. {error}")


def _choose_protocols(accounts: list[Account], protocols: Sequence[str]) -> None:
    present = sorted({account.protocol for account in accounts})
    for protocol in set(protocols) - set(present):
        raise FacespaceError(f"There are no sessions of '{protocol}'. {suggest(protocol, present)}")
    for account in accounts:
        if protocols and account.protocol not in protocols:
            account.leave_out("protocol", "its protocol was not asked for")


def _settle_own_groups(trials: pd.DataFrame, accounts: list[Account], study: Study | None) -> None:
    """As the study says, or else as recorded, or else the face group of the same name."""
    shown = {group for column in SHOWN_GROUPS for group in trials[column].cat.categories} - {""}
    declared = study.settings.observer_groups if study else {}
    unnamed = next((group for group in shown if group.casefold() == "own"), None)
    for account in accounts:
        candidates = declared.get(account.observer_group), account.own_group, account.observer_group, unnamed
        account.own_group = next((group for group in candidates if group in shown), None) or ""
        account.observer_group = account.observer_group or account.own_group or "all"
