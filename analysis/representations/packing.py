"""Whether a representation itself puts one group's faces closer together, whatever people do."""

from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..findings import Claim, Finding, tested
from ..ratings.relations import jackknifed_difference
from ..stats.basic import TTest, ratio
from ..wording import apa, number
from .predictions import FEWEST_FACES, Distances


class Packing(NamedTuple):
    """Two groups' mean distances, in units of the mean of the two."""

    representation: str
    image: str
    groups: tuple[str, str]
    means: np.ndarray
    test: TTest

    def row(self) -> dict[str, str | float]:
        names = {"representation": self.representation, "images": self.image}
        names |= {"face_group": self.groups[0], "minus_face_group": self.groups[1]}
        test = {name: value for name, value in self.test.row().items() if name != "effect_size"}
        return {**names, "first": self.means[0], "second": self.means[1], **test}

    def finding(self) -> Finding:
        first, second = self.groups
        claim = Claim(
            f"In the representation '{self.representation}' itself,",
            f"{second} faces lie closer together than {first} faces",
            f"{first} faces lie closer together than {second} faces",
            f"neither {first} nor {second} faces lie reliably closer together",
            f"the packing of {first} and {second} faces cannot be tested",
            f" (mean distances {number(self.means[0])} for {first} and {number(self.means[1])} for {second}, "
            f"among the {self.image} images shown; {apa(self.test)}).",
        )
        return tested("model_packing", self.test, claim, 0, measure=self.representation)


def packings(names: list[str], distances: Distances, groups: pd.Series, image: str) -> Iterator[Packing]:
    """For each representation and pair of groups, with a jackknife over faces."""
    totals = {}
    for group, faces in groups.groupby(groups).groups.items():
        if len(images := [(face, image) for face in faces]) >= FEWEST_FACES:
            totals[str(group)] = distances.between(images, images).sum(axis=2)
    for pair in combinations(totals, 2):
        for model, name in enumerate(names):
            rows = [totals[group][model] for group in pair]
            means = np.array([row.mean() / (len(row) - 1) for row in rows])
            without = [(row.sum() - 2 * row) / ((len(row) - 1) * (len(row) - 2)) for row in rows]
            relative, *without = (ratio(each, means.mean(), 1) for each in (means, *without))
            yield Packing(name, image, pair, relative, jackknifed_difference(list(relative), without))
