"""How often choice and matching find an own-group advantage where there is none.

The studies come from a generator that shares no code with the model responders. People differ in skill and
in their knack for each group, lineups differ in how easy they are, and both are drawn anew for each study.
"""

import sys

import numpy as np

from facespace.analysis.decisions.choice import RATES as CHOICE_RATES
from facespace.analysis.models.forced_choice import Choices
from facespace.analysis.recognition.answers import Answers
from facespace.analysis.recognition.comparisons import RATES as MATCHING_RATES
from facespace.analysis.stats.basic import jointly, paired_t
from facespace.analysis.stats.contrasts import BOTH, Contrast, over_people_and_faces, within_faces_df


def leading_p(effects, rates):
    contrasts = (Contrast("", "", BOTH, 0, 0, over_people_and_faces(each)) for each in effects)
    return jointly(
        *(within_faces_df(each, effects[0].deviations.shape[1], rates).test for each in contrasts)
    ).p


def sensitivity(rng, people, lineups, lineup_sd):
    by_person = rng.normal(1.3, 0.35, (people, 1)) + rng.normal(0, 0.2, (people, 2)).repeat(lineups, axis=1)
    return by_person + rng.normal(0, lineup_sd, 2 * lineups)


def choice(rng, people, lineups, lineup_sd, alternatives=3):
    felt = rng.normal(size=(people, 2 * lineups, alternatives))
    felt[..., 0] += sensitivity(rng, people, lineups, lineup_sd)
    right = felt.argmax(axis=-1) == 0
    effects = Choices(right, np.ones(right.shape), np.arange(2 * lineups) < lineups).advantage()
    return leading_p([effects], CHOICE_RATES), paired_t(effects.values).p


def matching(rng, people, lineups, lineup_sd, points):
    same = np.tile([True, False], (people, 4 * lineups))
    alike = rng.normal(0, lineup_sd / 2, 2 * lineups).repeat(4) * ~same  # some pairs are look-alikes
    felt = rng.normal((same - 0.5) * sensitivity(rng, people, lineups, lineup_sd).repeat(4, axis=1) + alike)
    rating = 1.0 + np.digitize(-felt, np.linspace(-1.8, 1.8, points + 1)[1:-1])
    own, starts = np.arange(8 * lineups) < 4 * lineups, np.arange(0, 8 * lineups, 4)
    answers = Answers(1.0 * (felt > 0), rating, points, same, np.full(same.shape, True), own, starts=starts)
    scores = [answers.measured(score).effects for score in answers.scores(answers.rated)]
    return leading_p(scores, MATCHING_RATES), paired_t(scores[0].values).p


if __name__ == "__main__":
    studies, rng = int(sys.argv[1]), np.random.default_rng(1)
    print("task, people, lineups a group, their SD: over people and faces; over people alone")
    for name, task, *options in ("choice", choice), ("yes/no", matching, 2), ("ratings", matching, 6):
        for design in (30, 3, 0.5), (30, 4, 0.5), (30, 8, 0.5), (30, 24, 0.5):
            both, people = (np.array([task(rng, *design, *options) for _ in range(studies)]) < 0.05).mean(
                axis=0
            )
            print(f"{name}, {', '.join(map(str, design))}: {both:.1%}; {people:.1%}")
