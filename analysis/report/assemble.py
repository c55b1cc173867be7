"""The whole report: every stage that the data allow."""

from collections.abc import Iterator
from pathlib import Path

from matplotlib import rc_context

from ..batch import Batch
from . import face_space, methods, recognition, sessions, structure
from .blocks import Section
from .page import write_page
from .style import STYLE

STAGES = (recognition.sections, structure.sections, face_space.sections)
HEADLINES = (recognition.headline, face_space.headline)


def write_report(batch: Batch, folder: Path) -> list[Section]:
    data = batch.dataset()
    with rc_context(STYLE):
        results = [section for stage in STAGES for section in stage(data)] if batch.included else []
    sections = [
        *results,
        sessions.section(batch, data, HEADLINES),
        methods.section(batch, results),
        methods.provenance(batch),
    ]
    title = batch.study.settings.title if batch.study else "facespace report"
    write_page(folder / "report.html", title, sections, list(_banners(batch)))
    return sections


def _banners(batch: Batch) -> Iterator[str]:
    if batch.kind == "simulated":
        yield (
            "Simulated data. No person gave these answers. The responders were tuned to the papers' "
            "results, so agreement with the papers shows calibration, not replication."
        )
    elif batch.kind == "pilot":
        yield "Pilot sessions. They are not part of the study's sample."
    shown = batch.trials.loc[batch.trials["generated_faces"] == 1, "session"]
    if shown.isin([account.number for account in batch.included]).any():
        yield (
            "The faces were computer-generated. Their groups differ in mean shape and depict no real "
            "ethnic group."
        )
