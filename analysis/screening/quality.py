"""Quality checks on sessions. Each applies only where it means something."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache

import numpy as np
import pandas as pd
from scipy.special import bdtrc, ndtr, ndtri

from ...data.loading.factor_columns import factor_columns
from ...data.loading.inclusion import SessionStatus, grouped
from ...data.loading.labels import of_tasks
from ...protocols.study import Check, QualityRules
from ...protocols.tasks import all_tasks
from ...protocols.tasks.declaration import Task

FEWEST_ANSWERS = 20  # below this, a run of one key is no sign of anything
FEWEST_FOR_CHANCE = 40  # below this, an attentive person cannot be told from chance
FEWEST_PEERS = 5  # sessions that can show how hard a task is
ALWAYS_NO = "repetition"  # no face ever repeats

Flag = tuple[int, Check, str]


def check_sessions(
    trials: pd.DataFrame, statuses: list[SessionStatus], rules: QualityRules
) -> Iterator[Flag]:
    """Each failed check of cleaned trials: the session's number, the check, and what was found."""
    return _Checks(trials, statuses, rules).flags()


class _Checks:
    def __init__(self, trials: pd.DataFrame, statuses: list[SessionStatus], rules: QualityRules) -> None:
        self.trials, self.statuses, self.rules = trials, statuses, rules
        self.session = trials["session"].to_numpy()
        self.sessions = self.session.max(initial=-1) + 1
        self.whole = trials["interrupted"].to_numpy() != 1
        phases = ["", "test", *(task.phases[0] for task in all_tasks().values())]
        self.scored = self.whole & trials["phase"].isin(phases).to_numpy()
        self.answered = self.scored & trials["answered"].to_numpy()

    def flags(self) -> Iterator[Flag]:
        checks = self._unfinished, self._shares, self._one_key, self._detection, self._accuracy, self._gaps
        return (flag for check in checks for flag in check())

    def _count(self, rows: np.ndarray) -> np.ndarray:
        return np.bincount(self.session[rows], minlength=self.sessions)

    def _largest(self, column: str) -> np.ndarray:
        return self.trials.groupby("session")[column].max().reindex(range(self.sessions)).to_numpy()

    def _unfinished(self) -> Iterator[Flag]:
        rows, planned = np.bincount(self.session), self._largest("planned_trials")
        for session in np.flatnonzero(rows < planned).tolist():
            yield session, "unfinished", f"unfinished: {rows[session]} of {planned[session]:.0f} trials"

    def _shares(self) -> Iterator[Flag]:
        rules, column = self.rules, lambda name: self.trials[name].to_numpy()
        rt, duration = column("rt"), column("duration")
        mistimed = np.abs(duration - column("planned_duration")) > rules.timing_tolerance
        mistimed |= column("dropped_frames") > rules.max_dropped_frames
        checks: list[tuple[Check, np.ndarray, np.ndarray, float, str]] = [
            ("missing", ~self.answered, self.scored, rules.max_missing, "of the answers are missing"),
            (
                "too_fast",
                rt < rules.fast_rt,
                self.answered & ~np.isnan(rt),
                rules.max_fast,
                f"of the answers came within {rules.fast_rt:g} s",
            ),
            (
                "timing",
                mistimed,
                self.whole & ~np.isnan(duration),
                rules.max_mistimed,
                "of the trials had timing faults",
            ),
        ]
        for check, faulty, among, limit, words in checks:
            share = self._count(faulty & among) / np.maximum(self._count(among), 1)
            for session in np.flatnonzero(share > limit).tolist():
                yield session, check, f"{share[session]:.0%} {words}"

    def _one_key(self) -> Iterator[Flag]:
        if self.answered.sum() < FEWEST_ANSWERS:
            return
        asked = self.trials.loc[
            self.answered, ["session", "question", "response", "value", "scale_min", "scale_max"]
        ]
        asked = asked[asked["response"] != ""]
        answers = asked.groupby(["session", "question", "response"], observed=True, sort=False)
        counts = (
            answers[["value", "scale_min", "scale_max"]].first().assign(count=answers.size()).reset_index()
        )
        counts["total"] = counts.groupby(["session", "question"], observed=True)["count"].transform("sum")
        said_no = (counts["scale_min"] == 0) & (counts["scale_max"] == 1) & (counts["value"] == 0)
        # Most faces remind nobody of anyone, so "no" is suspect only without a single exception.
        limit = np.where(
            said_no, np.where(counts["question"] == ALWAYS_NO, np.inf, 1), self.rules.max_same_key
        )
        stuck = counts[(counts["count"] >= limit * counts["total"]) & (counts["total"] >= FEWEST_ANSWERS)]
        for row in stuck.drop_duplicates("session").to_dict("records"):
            finding = f"{row['count']} of {row['total']} answers were '{row['response']}'"
            yield row["session"], "one_key", finding

    def _detection(self) -> Iterator[Flag]:
        """One-sided test of association between the truth and the answer, on all test trials together."""
        rows = self.answered & of_tasks(self.trials, lambda task: task.chance and task.scale.sides)
        studied, said_old = self.trials["studied"].to_numpy() == 1, self.trials["said_old"].to_numpy() == 1
        if (pairs := of_tasks(self.trials, lambda task: "same" in task.columns)).any():
            studied = np.where(pairs, self.trials["same"] == 1, studied)
        n, old, yes, hits = (
            self._count(rows & kind).astype(float) for kind in (rows, studied, said_old, studied & said_old)
        )
        spread = np.sqrt(old * (n - old) * yes * (n - yes) / np.maximum(n - 1, 1))
        p = ndtr(-(n * hits - old * yes) / np.where(spread > 0, spread, np.inf))
        yield from self._chance(p, 2 * hits + n - old - yes, n)

    def _accuracy(self) -> Iterator[Flag]:
        """One-sided binomial test of `correct` against the task's chance level."""
        for task in all_tasks().values():
            if task.chance and "correct" in task.columns and not task.scale.sides:
                rows = self.answered & (self.trials["task"] == task.name).to_numpy()
                n, right = self._count(rows), self._count(rows & (self.trials["correct"].to_numpy() == 1))
                if n.any():
                    guessed = (
                        self._offered(task, rows).map(cache(task.chance)).groupby(self.session[rows]).mean()
                    )
                    yield from self._chance(bdtrc(right - 1, n, guessed.reindex(range(len(n)))), right, n)

    def _offered(self, task: Task, rows: np.ndarray) -> pd.Series:
        """For each row, how many faces its answer was a choice among: all the session's, unless it says."""
        if "alternatives" in task.columns:
            return self.trials.loc[rows, "alternatives"].astype(int)
        faces = self.trials.loc[rows, ["session", "face"]]
        return faces["session"].map(faces.drop_duplicates()["session"].value_counts())

    def _chance(self, p: np.ndarray, right: np.ndarray, n: np.ndarray) -> Iterator[Flag]:
        """A lab that excludes by this check gets the plain rule, which is the one that its Method states."""
        failed = (n >= FEWEST_FOR_CHANCE) & (p > self.rules.chance_p)
        usual = self._usual(p, n) if failed.any() and "chance" not in self.rules.exclude else []
        for session in np.flatnonzero(failed).tolist():
            finding = f"not above chance: {right[session] / n[session]:.0%} right"
            if session in usual:
                self.statuses[session].notes.append(f"{finding}, which is usual in a task this hard")
            else:
                yield session, "chance", finding

    def _usual(self, p: np.ndarray, n: np.ndarray) -> list[int]:
        """The sessions that are not reliably worse than their median peer, who is above chance.

        In a hard task, many attentive people fall short of significance. Peers had the same task and levels.
        """
        z, critical, usual = -ndtri(p.clip(1e-15, 1 - 1e-15)), -ndtri(self.rules.chance_p), []
        columns = [*factor_columns(self.trials).values()]
        levels = defaultdict(set)
        for session, *cell in self.trials[["session", *columns]].drop_duplicates().to_numpy().tolist():
            levels[session].add(tuple(cell))
        for peers in grouped(
            (status for status in self.statuses if n[status.number] >= FEWEST_FOR_CHANCE),
            lambda a: (a.task, a.protocol, a.design, a.visit, a.observer_group, frozenset(levels[a.number])),
        ):
            if len(sessions := np.array([status.number for status in peers])) >= FEWEST_PEERS:
                expected = np.median(z[sessions] / np.sqrt(n[sessions])) * np.sqrt(n[sessions])
                usual += sessions[(expected > critical) & (z[sessions] > expected - critical)].tolist()
        return usual

    def _gaps(self) -> Iterator[Flag]:
        longest = self._largest("gap")
        for session in np.flatnonzero(longest > self.rules.max_gap).tolist():
            yield session, "long_gap", f"taken up again after {longest[session] / 60:.0f} min"
