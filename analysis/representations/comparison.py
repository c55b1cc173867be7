"""The representations set against one another on one question: the rows of the tables, and the finding."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np

from ...common.errors import joined
from ..findings import Claim, Finding, no_basis, tested
from ..stats.basic import ALPHA, Estimate, TTest
from ..stats.multiple import holm
from ..wording import bounded, interval_end, observers_named, p_value
from .agreement import Agreement
from .predictions import Question


@dataclass(frozen=True, eq=False)
class Comparison:
    question: Question
    names: list[str]
    agreement: Agreement

    @cached_property
    def tests(self) -> list[TTest]:
        return [self.agreement.test(weights) for weights in np.eye(len(self.names))]

    @cached_property
    def adjusted(self) -> np.ndarray:
        return holm([test.p for test in self.tests])

    @cached_property
    def differences(self) -> dict[tuple[int, int], tuple[TTest, float]]:
        """Each pair's test and adjusted p, with the better of the two first."""
        pairs, each = list(combinations(self.ranking, 2)), np.eye(len(self.names))
        tests = [self.agreement.test(each[first] - each[second]) for first, second in pairs]
        return dict(zip(pairs, zip(tests, holm([test.p for test in tests]), strict=True), strict=True))

    @cached_property
    def ranking(self) -> list[int]:
        return np.argsort([-test.difference for test in self.tests], kind="stable").tolist()

    def rows(self) -> Iterator[dict[str, Any]]:
        best, (low, high) = self.ranking[0], self.agreement.ceilings
        for model, (name, test) in enumerate(zip(self.names, self.tests, strict=True)):
            yield {
                "representation": name,
                "people": int(self.agreement.people.sum()),
                "faces": self.agreement.faces,
                "r": test.difference,
                **_inference(test, self.adjusted[model], limit=1),
                "ceiling_low": low,
                "ceiling_high": high,
                "rank": self.ranking.index(model) + 1,
                "against_best_p": np.nan if model == best else self.differences[best, model][1],
            }

    def difference_rows(self) -> Iterator[dict[str, Any]]:
        for (first, second), (test, p) in self.differences.items():
            names = {"representation": self.names[first], "minus_representation": self.names[second]}
            yield names | {"difference": test.difference} | _inference(test, p, limit=2)

    def finding(self, observer_group: str, images: str) -> Finding:
        """About the best representation that reliably predicts the answers, or else any that is reliable."""
        about = {"observer_group": observer_group, "measure": " by ".join(self.question[:2])}
        opening = f"Within face groups, for {observers_named(observer_group)}{images},"
        if np.isnan(self.adjusted).all():
            cause = "that takes two people whose answers vary, and faces that differ in the representation"
            text = f"{opening} no representation can be tested on {self.question.words}: {cause}."
            return no_basis("model_prediction", text, **about)
        reliable = [model for model in self.ranking if self.adjusted[model] < ALPHA]
        leading = (reliable or [model for model in self.ranking if np.isfinite(self.adjusted[model])])[0]
        test, name, words = self.tests[leading], f"'{self.names[leading]}'", self.question.words
        ends = ", ".join(interval_end(end).replace("0.", ".", 1) for end in _interval(test, 1))
        low, high = self.agreement.ceilings
        several = ", corrected for the number of representations" * (len(self.names) > 1)
        numbers = f"r = {bounded(test.difference)} with the prediction, 95% CI [{ends}], "
        numbers += p_value(self.adjusted[leading]) + several
        numbers += f"; noise ceiling {bounded(low)} to {bounded(high)}" * bool(np.isfinite(low))
        claim = Claim(
            opening,
            f"the representation {name} predicted {words} ({numbers}).{self._rivals(leading)}",
            f"no representation reliably predicted {words}, and with {name} the reverse held ({numbers}).",
            f"no representation reliably predicted {words} (for {name}, {numbers}).",
            "",
            "",
        )
        return tested(
            "model_prediction",
            Estimate(test.difference, _interval(test, 1), self.adjusted[leading]),
            claim,
            1,
            **about,
        )

    def _rivals(self, leading: int) -> str:
        beaten = [
            second for (first, second), (_, p) in self.differences.items() if first == leading and p < ALPHA
        ]
        rest = [model for model in self.ranking if model not in (leading, *beaten)]
        sides = {"did": beaten, "did not do": rest}
        return "".join(
            f" It {verb} reliably better than {joined(repr(self.names[model]) for model in models)}."
            for verb, models in sides.items()
            if models
        )


def _interval(test: TTest, limit: float) -> tuple[float, float]:
    """With few people or faces, a t interval reaches past what a correlation can be."""
    low, high = np.clip(test.ci, -limit, limit).tolist()
    return low, high


def _inference(test: TTest, adjusted: float, limit: float) -> dict[str, float]:
    low, high = _interval(test, limit)
    return {"ci_low": low, "ci_high": high, "t": test.t, "df": test.df, "p": test.p, "holm_p": adjusted}
