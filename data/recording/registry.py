"""Who has done what in a study: IDs, counterbalancing slots and withdrawals, safe across booths."""

import re
import secrets
from collections import Counter
from collections.abc import Collection, Container, Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import count

from filelock import BaseFileLock, Timeout

from ...common.errors import FacespaceError, listing
from ...protocols.study import Study
from ..columns import KINDS, Kind
from ..identifiers import person, valid_id
from . import safe_writes
from .attendance import Attendance
from .ledgers import WITHDRAWN, ledger_files, read_ledger
from .local_backup import backups, catch_up_with_copies, discard, recover_backup
from .namesakes import is_named, may_be_several_people, several_people
from .safe_writes import read_if_there
from .session import Event, Header, Session, Summary, event_line, holding, lock, sessions_in
from .stand_in import hand_back, stand_in_folders

_RECENT = ".locks/sessions"  # the sessions made here. On a share, a listing of the folder can be stale
_PREFIXES = {"real": "", "pilot": "pilot", "simulated": "sim"}


class Registry:
    """The sessions of one kind. Changes are made inside `editing`, which shuts other booths out."""

    def __init__(self, study: Study, kind: Kind) -> None:
        self.study = study
        self.kind: Kind = kind
        self.folder = study.data / kind
        self.withdrawals: list[Event] = read_ledger(ledger_files(self.folder, WITHDRAWN), "withdrawn")
        self.sessions = sessions_in(self.folder, study.settings.renamed)
        for name in sorted({*self._made_here()} - {session.id for session in self.sessions}):
            if read_if_there(self.folder / f"{name}.json"):
                self.sessions.append(Session(self.folder, name, study.settings.renamed))
        # The sessions that the analysis leaves out, which free their slots.
        self.left_out: Container[str] = ()

    def _made_here(self) -> list[str]:
        return read_if_there(self.folder / _RECENT).decode(errors="replace").splitlines()

    def forget(self, session_ids: Container[str]) -> None:
        """In copies of the folder too."""
        for file in self.study.root.rglob(_RECENT):
            names = read_if_there(file).decode(errors="replace").splitlines()
            safe_writes.create(
                file, "".join(f"{name}\n" for name in names if name not in session_ids).encode()
            )

    @classmethod
    @contextmanager
    def editing(cls, study: Study, kind: Kind) -> Iterator["Registry"]:
        try:
            for folder in study.data, study.data / kind:  # never the study itself, whose share may be gone
                folder.mkdir(exist_ok=True)
            safe_writes.check_writable(study.data / kind)
            with holding(lock(study.data / kind, "registry"), timeout=120):
                (study.data / kind / _RECENT).touch()  # a share may remember that it was absent
                yield cls(study, kind)
        except Timeout as error:
            raise FacespaceError(
                f"Another facespace is keeping {study.data / kind} busy. Try again."
            ) from error

    @property
    def at_this_site(self) -> list[Session]:
        """Each site fills slots of its own. Sessions from before it had a name are its own too."""
        return [session for session in self.sessions if session.site in ("", self.study.settings.site)]

    def full_id(self, typed: str) -> str:
        """At a site, a new ID opens with its name, so that no other site can give out the same."""
        participant, opening = valid_id(typed), self._opening
        if self._knows(participant) or participant.casefold().startswith(opening.casefold()):
            return participant
        return valid_id(opening + participant)

    def on_record(self, typed: str) -> str:
        """With the site's name, if the ID is known only so."""
        full = self._opening + typed
        return full if self._knows(full) and not self._knows(typed) else typed

    def _knows(self, participant: str) -> bool:
        return bool(self.of(participant)) or self.has_withdrawn(participant)

    @property
    def _opening(self) -> str:
        return f"{self.study.settings.site}-" if self.study.settings.site else ""

    def has_withdrawn(self, participant: str) -> bool:
        return any(person(entry["participant"]) == person(participant) for entry in self.withdrawals)

    def of(self, participant: str) -> list[Session]:
        wanted = person(participant)
        return [session for session in self.sessions if person(session.participant) == wanted]

    def is_ambiguous(self, participant: str) -> bool:
        return may_be_several_people(self.of(participant))

    def person_key(self, participant: str) -> str:
        """That of the person's earlier sessions, or a new one."""
        return next((session.person_key for session in self.of(participant)), secrets.token_hex(4))

    def find(self, participant: str, protocol: str, session_id: str | None = None) -> Session:
        """The one session that fits. Visits and merged booths can give two, and `session_id` chooses."""
        sessions = self.of(self.on_record(participant))
        theirs = [session for session in sessions if session.protocol == protocol]
        if not theirs:
            others = [session.participant for session in self.sessions if session.protocol == protocol]
            raise FacespaceError(
                f"'{participant}' has no {self.kind} {protocol} session. Those who have: "
                f"{listing(others) or 'nobody'}."
            )
        chosen = [s for s in theirs if session_id in (None, s.visit) or is_named(s.id, session_id)]
        if len(chosen) != 1 and len(theirs) > 1 and not may_be_several_people(theirs):
            raise FacespaceError(
                f"'{participant}' did {protocol} at several visits. Choose one with --session: "
                f"{listing(session.visit or session.id for session in theirs)}."
            )
        if len(chosen) != 1:
            raise FacespaceError(several_people(participant, theirs, "Choose one with --session"))
        return chosen[0]

    def reserve_id(self) -> tuple[str, BaseFileLock]:
        """The next free ID, which no other booth is offered while the lock is held."""
        names = [session.participant for session in self.sessions]
        names += [entry["participant"] for entry in self.withdrawals]
        # An ID from the study's history may be in somebody's notes, so go on from the highest. That holds
        # for those from before the site had a name too, or a typed 1 could mean either 001 or perth-001.
        prefix = self._opening + _PREFIXES[self.kind]
        numbered = re.compile(rf"(?:{re.escape(self._opening)})?{_PREFIXES[self.kind]}(\d+)", re.I)
        used = [int(match[1]) for name in names if (match := numbered.fullmatch(name))]
        numbers = count(max(used, default=0) + 1)
        while True:
            participant = f"{prefix}{next(numbers):03}"
            reservation = lock(self.folder, f"id-{participant}")
            with suppress(Timeout):
                reservation.acquire(timeout=0)
                return participant, reservation

    def next_id(self) -> str:
        """For use while editing, when nobody else can take it before its session is on record."""
        participant, reservation = self.reserve_id()
        reservation.release()
        return participant

    def next_ids(self, count: int) -> list[str]:
        """`next_id` and those after it, for simulated people, whom no booth reserves an ID for."""
        prefix = self._opening + _PREFIXES[self.kind]
        first = int(self.next_id().removeprefix(prefix))
        return [f"{prefix}{number:03}" for number in range(first, first + count)]

    def check_id(self, participant: str) -> None:
        """Refuse an ID under which nobody may be run."""
        if self.has_withdrawn(participant):
            raise FacespaceError(f"'{participant}' has withdrawn, and the ID is not given out again.")
        if self.is_ambiguous(participant):
            mend = "Give one another ID with 'facespace correct'"
            raise FacespaceError(several_people(participant, self.of(participant), mend))

    def check_newcomer(
        self, participant: str, group: str, protocol: str, excludes: tuple[str, ...], turn: int = 0
    ) -> None:
        """Refuse an ID that may not begin this protocol, or this later `turn` at it."""
        self.check_id(participant)
        earlier = self.of(participant)
        for session in earlier:
            if (session.protocol, session.turn) == (protocol, turn):
                mend = "Add --resume to go on with it" if session.state == "interrupted" else "Use another ID"
                raise FacespaceError(
                    f"'{session.participant}' already has a {protocol} session ({session.state}). {mend}."
                )
        for session in earlier:
            if session.protocol in {*excludes} - {protocol} and session.state != "declined":
                raise FacespaceError(
                    f"'{session.participant}' has done {session.protocol}, which {protocol} excludes. "
                    "If this is another person, use another ID."
                )
            if session.participant != participant or session.observer_group not in (group, ""):
                raise FacespaceError(
                    f"This ID is on record as '{session.participant}' in group {session.observer_group}. "
                    "Give both in the same way, or use another ID for another person."
                )

    def holds_slot(self, session: Session) -> bool:
        return session.holds_slot and session.id not in self.left_out

    def holding_slots(self, protocol: str) -> list[Session]:
        return [
            session for session in self.sessions if session.protocol == protocol and self.holds_slot(session)
        ]

    def slots(self, protocol: str, group: str) -> list[int]:
        """The counterbalancing slots that are taken."""
        theirs = (each for each in self.at_this_site if each.protocol == protocol and self.holds_slot(each))
        return [each.summary.slot for each in theirs if each.observer_group == group]

    def next_slot(self, protocol: str, group: str, conditions: int) -> int:
        return free_slot(self.slots(protocol, group), conditions)

    def add(self, header: Header, held: ExitStack) -> Session:
        """Put a new session on record. It is this process's until `held` is closed."""
        session = Session(self.folder, header.session_id)
        vars(session).update(header=header, summary=header)  # spares reading it back
        held.enter_context(session.hold())
        safe_writes.create(
            session.file(".json"), header.model_dump_json().encode(), sync=self.kind != "simulated"
        )
        with (self.folder / _RECENT).open("ab") as made_here:
            made_here.write(f"{session.id}\n".encode())
        listed = Session(self.folder, session.id, self.study.settings.renamed)
        vars(listed)["summary"] = Summary(**{name: getattr(header, name) for name in Summary.model_fields})
        self.sessions.append(listed)  # without the plan, which is large
        return session

    def read_again(self, session: Session) -> None:
        """After its files have changed."""
        self.sessions[self.sessions.index(session)] = Session(
            self.folder, session.id, self.study.settings.renamed
        )

    def correct(self, session: Session, participant: str | None, group: str | None) -> None:
        """Mend a mistyped ID or group. The rows stay as written, and readers apply the correction."""
        if not participant and not group:
            raise FacespaceError("Give the right ID, the right group, or both.")
        participant = self.full_id(participant) if participant else session.participant
        group = self.study.observer_group(group or session.observer_group)
        same_id, namesakes = person(participant) == person(session.participant), self.of(session.participant)
        if may_be_several_people(namesakes):  # only the sessions that are known to be this person's
            mended = [
                each for each in namesakes if each == session or "" != each.person_key == session.person_key
            ]
        else:  # a person has one group, so it changes in all their sessions. An ID may be wrong in one alone
            mended = namesakes if same_id else self._same_slip(session, participant)
        self.sessions = [other for other in self.sessions if other not in (namesakes if same_id else mended)]
        for each in () if same_id else mended:
            self.check_newcomer(participant, group, each.protocol, (), each.turn)
        key = session.person_key if same_id else self.person_key(participant)
        facts = {"observer_group": group, "own_group": self.study.settings.observer_groups[group]}
        for each in mended:
            add_event(each, "correction", participant=participant, person_key=key, **facts)

    def _same_slip(self, session: Session, participant: str) -> list[Session]:
        """An ID is typed once for a visit. If nobody has the right one, it was wrong from the first visit."""
        theirs = self.of(session.participant)
        in_visits = Attendance(self.study.settings, theirs).sessions  # with any from before there were visits
        theirs = [each for each in theirs if each.visit or each in in_visits]
        if session in theirs and not self.of(participant):
            return theirs
        return [each for each in theirs if each.visit == session.visit != ""] or [session]

    def abandon(self, session: Session) -> None:
        """Give up on an unfinished session, so that its slot is given out again."""
        if session.state not in ("interrupted", "waiting"):
            raise FacespaceError(
                f"Only an interrupted session can be abandoned, and this is {session.state}."
            )
        with session.hold():
            add_event(session, "abandoned")


def free_slot(taken: Collection[int], conditions: int) -> int:
    """The first free slot in the emptiest condition of a design."""
    fill = Counter(slot % conditions for slot in taken)
    condition = min(range(conditions), key=fill.__getitem__)
    return next(slot for slot in count(condition, conditions) if slot not in taken)


def new_session_id(participant: str, protocol: str) -> str:
    return f"{participant}~{protocol}~{secrets.token_hex(4)}"


def add_event(session: Session, event: str, **details: object) -> None:
    safe_writes.add_lines(session.file(".jsonl"), [event_line(event, **details)])


def recover_backups(study: Study) -> None:
    """Give the study folder whatever a crash or a lost connection left on this computer."""
    for kind in KINDS:
        catch_up_with_copies(study.data / kind)
    if not (backups() or any(map(stand_in_folders, KINDS))):
        return
    for folder in (study.data / kind for kind in KINDS):
        entries = read_ledger(ledger_files(folder, WITHDRAWN), "withdrawn")
        withdrawn = {name for entry in entries for name in entry["sessions"]}
        hand_back(folder, withdrawn)  # first, since it may bring the session that a backup is of
        for backup in backups():
            session = Session(folder, backup.id)
            if backup.id in withdrawn:
                discard(backup)
            elif session.file(".json").exists():
                with suppress(OSError), holding(lock(folder, session.id), timeout=0):
                    recover_backup(session)
