"""The own-group effect in a pilot's data, as a size for power analysis."""

from collections import Counter
from dataclasses import dataclass

from .dataset import CannotAnalyseError, Dataset
from .identification import Confusions, naming_advantage
from .inference import TTest, over_people_and_faces
from .recognition import PERSON, compare, observers_named
from .similarity import Ratings, density_difference


@dataclass(frozen=True)
class Pilot:
    test: TTest  # positive in the direction that the papers predict
    sample: str  # whom and what it compares, in words


def pilot_effect(data: Dataset, task: str) -> Pilot:
    """The effect in the largest observer group, against the first of its other face groups.

    It is the difference that `analyze` tests over people and faces: in d', mean similarity or hit rate.
    """
    trials = data.task(task)
    sizes = Counter(sorted(trials.drop_duplicates(PERSON)["observer_group"]))
    observers, people = sizes.most_common(1)[0]
    trials = trials.loc[trials["observer_group"] == observers]
    own = trials["own_group"].iloc[0]
    seen = set(trials.filter(regex="^(face|left|right)_group$").to_numpy().ravel())
    if people < 2 or own not in seen or len(seen) < 2:
        raise CannotAnalyseError(
            "A pilot needs 2 or more people of one observer group, with faces of their own group and of "
            "another. Check observer_groups in study.yaml, or give a size with --effect."
        )
    other = min(seen - {own})
    if task == "recognition":
        comparisons, lacking = compare(trials, data.choices.recognition.rate_correction)
        if not (comparisons and comparisons[0].tests):
            raise CannotAnalyseError(" ".join(lacking) or "A pilot needs d' from 2 or more people.")
        test, other = comparisons[0].tests["d_prime"].main, comparisons[0].other
    elif task == "similarity":
        ratings = Ratings.from_trials(trials)
        groups = ratings.groups
        test = over_people_and_faces(density_difference(ratings.values, groups == other, groups == own))
    else:
        confusions = Confusions.from_trials(trials)
        groups = confusions.groups
        test = over_people_and_faces(naming_advantage(confusions.counts, groups == own, groups == other))
    who = f"{people} {'simulated ' * data.simulated}{observers_named(observers)}"
    return Pilot(test, f"{who}, {own} faces against {other}")
