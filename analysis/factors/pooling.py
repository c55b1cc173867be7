"""Stages that know nothing of factors say which ones they pool over."""

from collections.abc import Iterable
from dataclasses import replace

from ...common.errors import joined
from ..dataset import Dataset
from ..findings import Verdict
from ..results import Result
from ..wording import factors_named


def noting_pooled(results: Iterable[Result], data: Dataset, *tasks: str) -> list[Result]:
    """For results that rest on these tasks' trials. Each says so in its claims, or else in a caution."""
    factors = {name: levels for task in tasks for name, levels in data.factors_of(task).items()}
    factors = {name: levels for name, levels in factors.items() if len(levels) > 1}
    if not factors:
        return list(results)
    names = factors_named(factors)
    every = joined(f"{name.replace('_', ' ')} ({', '.join(levels)})" for name, levels in factors.items())
    limit = f" This pools over {names}."

    def noted(result: Result) -> Result:
        claims = any(each.verdict != Verdict.NO_BASIS for each in result.findings)
        return replace(
            result,
            findings=[
                each if each.verdict == Verdict.NO_BASIS else replace(each, text=each.text + limit)
                for each in result.findings
            ],
            cautions=[*[f"These results pool over the levels of {every}."] * (not claims), *result.cautions],
            apa=[f"The following results pool over {names}.", *result.apa] if result.apa else [],
        )

    return [result if result.lacks else noted(result) for result in results]
