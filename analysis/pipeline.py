"""From files to results: the sessions are screened, and then each task's stages run."""

import platform
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from hashlib import sha256
from importlib.metadata import version
from itertools import chain
from pathlib import Path
from typing import Any

import pandas as pd
from threadpoolctl import threadpool_limits

from ..common.forks import side_by_side
from ..common.parallel import workers
from ..protocols.own_groups import own_groups
from ..protocols.study import Study
from ..protocols.tasks import all_tasks, task_named
from .dataset import Dataset
from .findings import Finding, findings_table
from .people.across_tasks import across_tasks
from .results import Result
from .runs import Run, runs
from .screening.flow import participants
from .screening.load import Batch, load_batch
from .screening.selection import kind_asked

_LIBRARIES = ("facespace", "numpy", "scipy", "pandas")

Paths = str | Path | Iterable[str | Path]


@dataclass(frozen=True, eq=False)
class Analysis:
    batch: Batch
    results: list[Result]  # of the tasks' stages
    participants: Result
    provenance: Result
    trials: dict[str, pd.DataFrame]  # the checked trials of each task
    factors: list[str]

    @property
    def findings(self) -> list[Finding]:
        return [finding for result in self.results for finding in result.findings]

    @cached_property
    def tables(self) -> dict[str, pd.DataFrame]:
        """Every table, by the name of its file in tables/."""
        every = tables_of([*self.results, self.participants, self.provenance])
        every |= {f"trials_{task}": table for task, table in self.trials.items()}
        return every | {"findings": findings_table(self.findings)}


def analyze(
    path: Paths = (),
    *,
    study: str | Path | None = None,
    simulated: bool = False,
    pilot: bool = False,
    protocol: str | Iterable[str] = (),
    factor: str | Iterable[str] = (),
    strict: bool = False,
    scheduler: str | None = None,
) -> Analysis:
    """What `facespace analyze` computes, with nothing drawn or written. The arguments are its options.

    `path` is a study's folder, any file or folder of trials, or several of these.
    """
    paths = [Path(path)] if isinstance(path, str | Path) else [*map(Path, path)]
    protocols, factors = ([names] if isinstance(names, str) else [*names] for names in (protocol, factor))
    opened = Study.find(Path(study) if study else None, paths)
    batch = load_batch(paths, opened, kind_asked(simulated, pilot), protocols, factors)
    batch.check(strict)
    return analyse_batch(batch, scheduler)


def analyse_batch(batch: Batch, scheduler: str | None = None, forking: bool = False) -> Analysis:
    """With `forking`, tasks that share no fits are analysed in copies of this process."""
    planned = [*runs(batch.samples)] if batch.included else []
    datasets = {
        samples: batch.dataset([status for sample in samples for status in sample.included])
        for samples in {run.samples for run in planned}
    }
    families: dict[str, list[Run]] = defaultdict(list)
    for run in planned:
        if any(sample.included and _family(sample.task) == _family(run.task) for sample in batch.samples):
            families[_family(run.task)].append(run)

    used = [(run.task, datasets[run.samples]) for run in planned]

    def stages(some: list[Run]) -> list[Result]:
        return [_named(each, run) for run in some for each in run_stages(datasets[run.samples], [run.task])]

    def whole_batch() -> tuple[list[Result], Result, dict[str, pd.DataFrame]]:
        return [across_tasks(batch, used)] if used else [], participants(batch), _tidy_trials(batch)

    jobs: list[Callable[[], Any]] = [*(partial(stages, some) for some in families.values()), whole_batch]
    # One BLAS thread: the order of a sum changes its last digits, and the cores have other work.
    with workers(scheduler), threadpool_limits(1):
        *done, (across, people, trials) = (
            side_by_side(jobs, [*datasets.values(), *batch.face_sets])
            if forking and not scheduler
            else [job() for job in jobs]
        )
    factors = [*dict.fromkeys(factor for task, data in used for factor in data.factors_of(task))]
    return Analysis(batch, [*chain(*done, across)], people, provenance(batch), trials, factors)


def _family(task: str) -> str:
    return task_named(task).joined_with or task


def _tidy_trials(batch: Batch) -> dict[str, pd.DataFrame]:
    """One table for each task, with 1 and 0 for truth values, as JASP wants them, and no blank column."""
    by_task = defaultdict(list)
    for sample in batch.samples:
        if sample.included and (trials := batch.dataset(sample.included).trials.get(sample.task)) is not None:
            added = {str(column): trials[column].astype(int) for column in trials.select_dtypes(bool)}
            if "face_group" in trials:
                added["own_face"] = _own_faces(trials)
            by_task[sample.task].append(trials.assign(**added, analysed_as=sample.name))
    whole = {task: pd.concat(tables, ignore_index=True) for task, tables in by_task.items()}
    used = {task: (table.notna() & (table != "")).any() for task, table in whole.items()}
    return {task: table.loc[:, used[task]].convert_dtypes() for task, table in whole.items()}


def _own_faces(trials: pd.DataFrame) -> pd.Series:
    own = pd.Series(float("nan"), trials.index)
    for stored in set(trials["own_group"].unique()) - {""}:
        own = own.mask(
            trials["own_group"] == stored, trials["face_group"].isin(own_groups(stored)).astype(float)
        )
    return own


def _named(result: Result, run: Run) -> Result:
    return replace(
        result,
        title=f"{result.title}: {run.name}" if run.one_of_several else result.title,
        findings=[replace(finding, protocol=run.name) for finding in result.findings],
        protocol=run.name,
        one_of_several=run.one_of_several,
    )


def run_stages(data: Dataset, tasks: Iterable[str] = ()) -> list[Result]:
    """The stages of these tasks, or of all. Each finding is told its protocol."""
    results = []
    for task in map(task_named, tasks or all_tasks()):
        protocol = data.protocol(task.name) or data.protocol(task.joined_with or "")
        results += [
            replace(result, findings=[replace(finding, protocol=protocol) for finding in result.findings])
            for result in task.module("analysis").stages(data)
        ]
    return results


def tables_of(results: Iterable[Result]) -> dict[str, pd.DataFrame]:
    """Tables of one name, as from several observer groups, are put one under another."""
    parts = defaultdict(list)
    for result in results:
        for name, table in result.tables.items():
            parts[name].append(table.assign(protocol=result.protocol) if result.protocol else table)
    return {name: pd.concat(tables, ignore_index=True) for name, tables in parts.items()}


def provenance(batch: Batch) -> Result:
    """The facts needed to repeat the analysis."""
    inputs = sha256("".join(sorted({status.sha256 for status in batch.included})).encode()).hexdigest()
    facts = {"Python": platform.python_version()} | {library: version(library) for library in _LIBRARIES}
    facts |= {
        "seed": str(batch.study.settings.seed if batch.study else 0),
        "included files (SHA-256)": inputs,
    }
    facts |= {f"face set {a.stimuli}": a.stimuli_hash for a in batch.included if a.stimuli_hash}
    table = pd.DataFrame(facts.items(), columns=["item", "value"])
    return Result("Versions and inputs", {"provenance": table}, drawing="provenance")
