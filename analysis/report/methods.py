"""Text for a paper, made from what was actually run, and the facts needed to repeat the analysis."""

import platform
from collections import Counter
from collections.abc import Iterator, Sequence
from hashlib import sha256
from importlib.metadata import version

import pandas as pd

from ...data.accounts import Account, grouped
from ...data.sessions import Header
from ...protocols.tasks import (
    TASKS,
    NamingProtocol,
    PacedProtocol,
    RatingProtocol,
    RecognitionProtocol,
    SimilarityProtocol,
)
from ..batch import Batch
from ..screening import STAGES
from .blocks import Block, Caution, Section, Table, Text

_LIBRARIES = ("facespace", "numpy", "scipy", "pandas", "gpboost")


def section(batch: Batch, sections: Sequence[Section]) -> Section:
    blocks: list[Block] = []
    if batch.kind == "simulated":
        blocks.append(Caution("These sentences describe simulated responders, not people."))
    by_protocol = grouped(batch.included, lambda account: account.protocol)
    by_protocol.sort(key=lambda accounts: (list(TASKS).index(accounts[0].task), accounts[0].protocol))
    blocks += [
        Text(" ".join(_procedure(batch, accounts)), f"Method: {accounts[0].protocol}")
        for accounts in by_protocol
    ]
    choices = dict.fromkeys(choice for section in sections for choice in section.choices)
    blocks.append(
        Text(" ".join([*_screening(batch), *choices]), "Method: analysis, with the choices in force")
    )
    blocks += [Text(" ".join(part.results), f"Results: {part.title}") for part in sections if part.results]
    return Section("Methods and results as text", blocks)


def provenance(batch: Batch) -> Section:
    inputs = sha256("".join(sorted({account.sha256 for account in batch.included})).encode()).hexdigest()
    facts = {"Python": platform.python_version()} | {library: version(library) for library in _LIBRARIES}
    facts |= {
        "seed": str(batch.study.settings.seed if batch.study else 0),
        "included files (SHA-256)": inputs,
    }
    facts |= {f"face set {a.stimuli}": a.stimuli_hash for a in batch.included if a.stimuli_hash}
    caption = (
        "The same inputs, choices and versions give the same tables. tables/sessions.csv has each file's "
        "hash."
    )
    return Section(
        "Versions and inputs",
        [Table("provenance", pd.DataFrame(facts.items(), columns=["item", "value"]), caption)],
    )


def _screening(batch: Batch) -> Iterator[str]:
    yield f"Data were analysed with facespace {version('facespace')}."
    left_out = Counter(account.stage for account in batch.accounts)
    for stage in (
        "declined",
        "withdrawn",
        "unreadable",
        "clash",
        "design",
        "unfinished",
        "manual",
        "quality",
    ):
        if left_out[stage]:
            yield f"Sessions left out ({STAGES[stage][0].lower() + STAGES[stage][1:]}): {left_out[stage]}."
    if batch.study and (
        checks := [check for check in batch.study.settings.quality.exclude if check != "unfinished"]
    ):
        yield f"The checks that excluded sessions were: {', '.join(checks).replace('_', ' ')}."
    yield "Practice and interrupted trials were not analysed, and unanswered trials were treated as missing."


def _procedure(batch: Batch, accounts: list[Account]) -> Iterator[str]:
    groups = Counter(account.observer_group for account in accounts)
    who = ("simulated responder" if batch.kind == "simulated" else "participant") + "s" * (len(accounts) > 1)
    counts = " and ".join(f"{count} in observer group {group}" for group, count in sorted(groups.items()))
    yield f"The {accounts[0].task} task had {len(accounts)} {who} ({counts})."
    header = next(filter(None, map(batch.header, accounts)), None)
    if header is None:
        yield "The files do not record the procedure."
    elif len({account.design for account in accounts}) > 1:
        yield "Sessions with different settings were pooled."
    else:
        yield from _design(header)
        if batch.kind != "simulated":
            yield (
                f"Stimuli were shown with PsychoPy {header.software['psychopy-lib']} by facespace "
                f"{header.software['facespace']}."
            )


def _design(header: Header) -> Iterator[str]:
    protocol, phases = header.settings, Counter(row["phase"] for row in header.plan)
    faces = (
        f"{'computer-generated ' * header.generated_faces}faces of groups "
        f"{', '.join(header.face_groups[:-1])} and {header.face_groups[-1]}"
    )
    if isinstance(protocol, RecognitionProtocol):
        yield (
            f"They studied {phases['study']} {faces} in random order, for {protocol.study_duration:g} s "
            f"each with {protocol.study_blank:g} s between. After {protocol.retention:g} s they judged "
            f"{phases['test']} faces, half of them new, from {_ends(protocol.labels)}. Study lists came in "
            "complementary pairs."
        )
    elif isinstance(protocol, RatingProtocol):
        scales = [f"{q.id} ({'yes or no' if q.yes_no else _ends(q.labels)})" for q in protocol.questions]
        yield f"They judged {phases['rating'] // len(scales)} {faces} for {' and '.join(scales)}."
    elif isinstance(protocol, SimilarityProtocol):
        yield (
            f"Each rated {phases['similarity']} pairs of {faces} from {_ends(protocol.labels)}, at their "
            "own pace, with order and sides drawn anew for each person."
        )
    elif isinstance(protocol, NamingProtocol):
        count = len({row["face"] for row in header.plan if row["phase"] == "test"})
        training = ", ".join(str(phases[f"training_{number}"]) for number in (1, 2, 3))
        yield (
            f"They learned randomly dealt names for {count} {faces} from {protocol.training_expression} "
            f"photographs, in three phases with feedback ({training} trials), and then named the "
            f"{protocol.test_expression} photographs in {phases['test']} trials without feedback."
        )
    if isinstance(protocol, PacedProtocol):
        pace = (
            f"for {protocol.duration:g} s"
            if protocol.pace == "fixed"
            else f"until the answer, {protocol.duration:g} s at most,"
        )
        yield (
            f"Faces to be judged were shown {pace} with {protocol.blank:g} s between, blocked by group in "
            "counterbalanced order."
        )


def _ends(labels: Sequence[str]) -> str:
    return f"1 = {labels[0]} to {len(labels)} = {labels[-1]}"
