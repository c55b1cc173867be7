"""The 2004 study's part of the report: similarity, face space, identification and the GCM."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import pandas as pd

from ..comparisons import Comparison, if_possible
from ..dataset import Dataset
from ..identification import naming_comparisons
from ..similarity import density_comparisons
from .blocks import Section, Table, attempt
from .cohort import Cohort, cohorts
from .gcm import gcm_section
from .identification import identification_section
from .indscal import indscal_section
from .mds import mds_section
from .similarity import similarity_section

HEADLINES = {"similarity": "similarity within the group", "naming": "naming hit rate"}


def sections(data: Dataset) -> list[Section]:
    """A section on each topic for each observer group that did its task, and INDSCAL for all together."""
    found = cohorts(data)
    raters, namers = ([each for each in found if task in each.trials] for task in ("similarity", "naming"))

    def topic(
        title: str, build: Callable[[str, Cohort], Section], who: list[Cohort], task: str
    ) -> list[Section]:
        if not who:
            return [Section(title, lacks=f"There are no {task} sessions.")]
        titles = [f"{title}: observer group {each.name}" if len(found) > 1 else title for each in who]
        built = [attempt(name, partial(build, name, each)) for name, each in zip(titles, who, strict=True)]
        return _share_tables(built, who)

    individuals = "Differences between raters (INDSCAL)"
    return [
        *topic("Similarity ratings", similarity_section, raters, "similarity"),
        *topic("Face space (MDS)", mds_section, raters, "similarity"),
        *([attempt(individuals, partial(indscal_section, individuals, data))] if raters else []),
        *topic("Identification", identification_section, namers, "naming"),
        *topic("Predicting identification (GCM)", gcm_section, namers, "naming"),
    ]


def _share_tables(built: list[Section], who: list[Cohort]) -> list[Section]:
    """Each section shows its own rows, and each file holds those of all the observer groups."""
    files: dict[str, list[pd.DataFrame]] = {}
    shown = []
    for section, cohort in zip(built, who, strict=True):
        blocks = []
        for block in section.blocks:
            if isinstance(block, Table) and block.name:
                frame = block.frame.copy()
                frame.insert(0, "observer_group", cohort.name, allow_duplicates=True)
                files.setdefault(block.name, []).append(frame)
                block = replace(block, name=None)
            blocks.append(block)
        shown.append(replace(section, blocks=blocks))
    saved = [Table(name, pd.concat(frames, ignore_index=True)) for name, frames in files.items()]
    return [replace(shown[0], blocks=[*shown[0].blocks, *saved]), *shown[1:]]


def headline(data: Dataset) -> pd.DataFrame:
    """Own less other, tested over people and faces, for each observer group and other face group."""

    rows = []
    for cohort in cohorts(data):
        for task, trials in cohort.trials.items():
            for each in if_possible(partial(_leading_tests, cohort, task)) or ():
                name = f"{HEADLINES[task]}: {cohort.own} against {each.other_group}"
                values = each.first, each.second, each.test.difference, each.test.p
                rows.append((cohort.name, name, trials["participant"].nunique(), *values))
    columns = ["observer_group", "comparison", "people", "own", "other", "difference", "p"]
    return pd.DataFrame(rows, columns=columns)


def _leading_tests(cohort: Cohort, task: str) -> list[Comparison]:
    if task == "similarity":
        groups, compare = cohort.ratings.groups, partial(density_comparisons, cohort.ratings)
    else:
        groups, compare = cohort.confusions.groups, partial(naming_comparisons, cohort.confusions)
    leading = (compare(cohort.own, other)[0] for other in cohort.others(groups))
    return [each for each in leading if each.defined]
