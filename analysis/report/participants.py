"""The report's account of files and participants."""

import pandas as pd

from ..results import Result
from ..screening.load import Batch
from ..screening.pooling import BY_CHOICE
from .blocks import Block, Caution, Section, Table, Text
from .layout.opening import left_out

_SHOWN = ["file", "participant", "observer_group", "protocol", "included", "reason", "flags", "notes"]


def participants_section(result: Result, batch: Batch) -> Section:
    tables, sessions = result.tables, result.tables["sessions"]
    blocks: list[Block] = [*map(Caution, result.cautions)]
    if "sample" in tables:
        blocks.append(Table(_split_only(tables["sample"]), "The sample.", source="sample"))
    lost = ~sessions["included"] & sessions["kind"].isin([batch.kind, ""])
    if len(attention := sessions.loc[lost | sessions["included"] & (sessions["flags"] != ""), _SHOWN]):
        caption = "Sessions that were left out or flagged."
        blocks.append(
            Table(
                attention.loc[:, (attention != "").any()],
                caption,
                folded=len(attention) > 15,
                source="sessions",
            )
        )
    if "exclusions" in tables:
        caption = "The main results with and without exclusions."
        blocks.append(Table(tables["exclusions"], caption, folded=len(tables["exclusions"]) > 8))
    elif any(each.exclusion in BY_CHOICE or (each.flags and not each.reason) for each in batch.statuses):
        why = "every session is flagged, or there is no own-group test"
        blocks.append(Text(f"The results cannot be shown both ways: {why}."))
    else:
        blocks.append(Text("No session was flagged, or excluded by hand or by a check."))
    blocks.append(Table(tables["flow"], "The flow of sessions.", folded=True))
    caption = "Every file, and what became of it."
    blocks.append(Table(sessions.loc[:, _SHOWN], caption, folded=True, source="sessions"))
    return Section(result.title, blocks, [_summary(batch)])


def _split_only(sample: pd.DataFrame) -> pd.DataFrame:
    return sample.drop(columns="analysed_as") if sample["analysed_as"].equals(sample["protocol"]) else sample


def _summary(batch: Batch) -> str:
    flagged = sum(bool(status.flags) for status in batch.included)
    summary = f"{batch.kind.capitalize()} sessions analysed: {len(batch.included)}"
    summary += f" ({flagged} with a quality flag)" if flagged else ""
    return f"{summary}. {left_out(batch)}".strip()


def provenance_table(result: Result) -> Table:
    caption = "The same inputs, choices and versions give the same tables. sessions.csv has each file's hash."
    return Table(result.tables["provenance"], caption)
