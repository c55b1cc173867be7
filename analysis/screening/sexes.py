"""Face groups that also differ in sex."""

from collections import Counter
from collections.abc import Iterator, Sequence

from ...common.errors import listing
from ...stimuli.manifest import Identity

UNEVEN_SEXES = 0.25  # the difference between two groups' shares of one sex that gets a caution


def uneven_sexes(protocol: str, shown: Sequence[Identity]) -> Iterator[str]:
    """A caution, if one is due."""
    known = Counter(face.group for face in shown if face.sex)
    women = Counter(face.group for face in shown if face.sex == "female")
    shares = [women[group] / size for group, size in known.items()]
    if shares and max(shares) - min(shares) > UNEVEN_SEXES:
        counts = [f"{women[group]} of {size} in {group}" for group, size in sorted(known.items())]
        yield (
            f"In {protocol}, the face groups differ in sex, which could pass for an effect of the group: the "
            f"women are {listing(counts)}."
        )
