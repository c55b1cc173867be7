"""Face groups that also differ in sex."""

from collections.abc import Iterator

import pandas as pd

from ...common.errors import listing

UNEVEN_SEXES = 0.25  # the difference between two groups' shares of one sex that gets a caution


def uneven_sexes(protocol: str, shown: pd.DataFrame) -> Iterator[str]:
    """A caution, if one is due. `shown` has the `group` and `sex` of each face."""
    known = shown.loc[shown["sex"] != ""]
    women = (known["sex"] == "female").groupby(known["group"]).agg(["sum", "size", "mean"])
    if women["mean"].max() - women["mean"].min() > UNEVEN_SEXES:
        counts = [f"{female} of {size} in {group}" for group, female, size, _ in women.itertuples()]
        yield (
            f"In {protocol}, the face groups differ in sex, which could pass for an effect of the group: the "
            f"women are {listing(counts)}."
        )
