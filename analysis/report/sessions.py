"""The report's account of files and participants, and the main results with and without exclusions."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

import pandas as pd

from ...data.accounts import Account
from ..batch import Batch
from ..dataset import CannotAnalyseError, Dataset
from ..screening import EXCLUSIONS, STAGES
from .blocks import Block, Caution, Section, Table, Text

Headline = Callable[[Dataset], pd.DataFrame]
_SHOWN = ["file", "participant", "observer_group", "protocol", "included", "reason", "flags", "notes"]
_ROUTINE = ("copy", "kind", "protocol", "not trial data")


def section(batch: Batch, data: Dataset, headlines: Sequence[Headline]) -> Section:
    table, included = batch.table(), batch.included
    left_out = Counter(account.stage for account in batch.accounts if account.reason)
    flow = [("Sessions and other files found", len(batch.accounts))]
    flow += [(words, -left_out[stage]) for stage, words in STAGES.items() if left_out[stage]]
    flow += [("Sessions analysed", len(included))]
    sample = Counter((account.protocol, account.observer_group) for account in included)
    flagged = sum(bool(account.flags) for account in included)
    finding = f"{batch.kind.capitalize()} sessions analysed: {len(included)}"
    finding += f" ({flagged} with a quality flag)" if flagged else ""
    lost = [
        f"{STAGES[stage][0].lower()}{STAGES[stage][1:]} ({count})"
        for stage, count in left_out.items()
        if stage not in _ROUTINE
    ]
    finding += f". Left out: {'; '.join(lost)}." if lost else "."

    blocks: list[Block] = [Caution(caution) for caution in batch.cautions]
    blocks.append(Table("flow", pd.DataFrame(flow, columns=["step", "count"]), "The flow of sessions."))
    if sample:
        rows = [(*key, count) for key, count in sorted(sample.items())]
        blocks.append(
            Table(
                "sample", pd.DataFrame(rows, columns=["protocol", "observer_group", "people"]), "The sample."
            )
        )
    attention = table[
        ~table["included"] & (table["kind"].isin([batch.kind, ""]))
        | table["included"] & (table["flags"] != "")
    ]
    if len(attention):
        caption = "Sessions that were left out or flagged."
        blocks.append(Table(None, attention[_SHOWN], caption, folded=len(attention) > 15))
    blocks += _with_and_without(batch, data, headlines)
    blocks.append(Table("sessions", table, "Every file, and what became of it.", table[_SHOWN], folded=True))
    if len(data.questionnaire):
        blocks.append(Table("questionnaire", data.questionnaire))
    return Section("Participants and files", blocks, [finding])


def _with_and_without(batch: Batch, data: Dataset, headlines: Sequence[Headline]) -> Iterator[Block]:
    excluded = _poolable(
        [account for account in batch.accounts if account.stage in EXCLUSIONS], batch.included
    )
    unflagged = [account for account in batch.included if not account.flags]
    samples = {"as analysed": data}
    if excluded:
        samples["with the excluded put back"] = batch.dataset([*batch.included, *excluded])
    if 0 < len(unflagged) < len(batch.included):
        samples["without the flagged"] = batch.dataset(unflagged)
    if len(samples) == 1:
        if any(
            account.stage in EXCLUSIONS or (account.flags and not account.reason)
            for account in batch.accounts
        ):
            yield Text(
                "The results cannot be shown both ways: every session is flagged, or those excluded differ "
                "in design."
            )
        else:
            yield Text("No session was flagged, or excluded by hand or by a check.")
        return
    results = []
    for name, sample in samples.items():
        for headline in headlines:
            with suppress(CannotAnalyseError):
                results.append(headline(sample).assign(sample=name))
    if results and len(table := pd.concat(results, ignore_index=True)):
        table = table.sort_values(["comparison", "observer_group"], kind="stable")
        yield Table("exclusions", table, "The main results with and without exclusions.")


def _poolable(excluded: list[Account], included: list[Account]) -> list[Account]:
    """Putting sessions back must not count a person twice, nor mix designs."""
    present = {(account.participant, account.protocol) for account in included}
    designs = {(account.task, account.design, account.stimuli_hash) for account in included}
    alike = {
        (a.participant, a.protocol): a for a in excluded if (a.task, a.design, a.stimuli_hash) in designs
    }
    return [account for who, account in alike.items() if who not in present]
