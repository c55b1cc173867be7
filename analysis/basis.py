"""Whether the data can carry a stage's claims, and what the stage gives when they cannot."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from .findings import Finding, no_basis
from .results import Result
from .stats.basic import ALPHA, agreement
from .wording import p_value

WITHHELD = "withheld"  # the drawing of a result whose numbers mean nothing
_TOPICS = {
    "other_group_density": "how dense each group is",
    "separating_dimension": "where the face groups lie",
    "dimension_weights": "raters' weights",
    "space_predicts_naming": "distances and errors",
    "predicted_advantage": "predicted hits",
    "race_feature": "the group-feature hypothesis",
}


def disagreement(scores: Sequence[np.ndarray], things: str) -> str | None:
    """Why mean ratings say nothing of the `things`, unless raters reliably agree in one of the `scores`.

    Each is things x raters, with NaN where there is no rating.
    """
    if not any((np.isfinite(each).sum(axis=1) > 1).sum() > 1 for each in scores):
        alone = all(np.isfinite(each).any(axis=0).sum() < 2 for each in scores)
        cause = "There is only one rater" if alone else f"No two raters judged the same {things}"
        return f"{cause}, so differences between {things} cannot be told from noise."
    tests = [p for each in scores if np.isfinite(p := agreement(each).p)]
    if not tests:
        return f"The ratings do not vary between {things}."
    if (p := min(1, min(tests) * len(tests))) >= ALPHA:
        return (
            f"The raters do not reliably agree on the {things} ({p_value(p)}), so their means may be noise."
        )
    return None


def lacking(name: str, cause: str, **about: str) -> Finding:
    """For a cause that several claims share, and that so does not say which is meant."""
    return no_basis(name, f"There is no basis for a claim about {_TOPICS[name]}. {cause}", **about)


def unfounded(result: Result, cause: str) -> Result:
    """The result with its tables, but with each of its claims as `no basis`."""
    claims = dict.fromkeys((each.finding, each.observer_group, each.measure) for each in result.findings)
    findings = [
        lacking(name, cause, observer_group=group, measure=measure) for name, group, measure in claims
    ]
    return replace(result, findings=findings, apa=[])


def withheld(result: Result, cause: str) -> Result:
    """The same, where even a picture would mislead."""
    return replace(unfounded(result, cause), cautions=[], drawing=WITHHELD)
