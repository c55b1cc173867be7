"""Studies with factors, from a model that shares no code with the product, and what is claimed of them.

Every effect is additive on the model's own scale: d′, a probit of accuracy, a rating or a log time.
People and faces are drawn anew for each study, and each has its own slopes, with a mean of 0.
"""

from itertools import combinations, product
from typing import NamedTuple

import numpy as np
import pandas as pd

from facespace.analysis.factors.layout import Layout
from facespace.analysis.factors.measures import Measure, Score, accuracy, detection, mean_of
from facespace.analysis.factors.response_times import TIME, without_outliers


class Plan(NamedTuple):
    """`effects` are by term, such as "view" or "view x own": the last level less the first."""

    within: dict = {"view": 2}  # noqa: RUF012
    between: dict = {"advice": 2}  # noqa: RUF012
    effects: dict = {}  # noqa: RUF012
    people: int = 12  # in each observer group and between cell
    faces: int = 48  # of each face group
    observers: str = "A"
    rotate: bool = True  # or else each face is always at the same level
    person_sd: float = 0.2  # of each slope
    face_sd: float = 0.3
    old_sd: float = 1.25
    laxer: dict = {}  # noqa: RUF012  # effects on the criterion

    @property
    def levels(self):
        return {
            name: tuple(f"{name[0]}{n}" for n in range(size))
            for name, size in (self.within | self.between).items()
        }


def _frame(plan, rng):
    """People x faces: each predictor's level, whether the face is old, and a table of labels."""
    groups = list(product(range(len(plan.observers)), *map(range, plan.between.values())))
    group, slot = np.divmod(np.arange(len(groups) * plan.people), plan.people)
    observer, *between = np.array(groups)[group].T[:, :, None]
    face, cells = np.arange(2 * plan.faces), int(np.prod([*plan.within.values()]))
    turn = (face + slot[:, None] * (1 if plan.rotate else cells)) % (2 * cells)
    within = np.unravel_index(turn % cells, [*plan.within.values()]) if plan.within else ()
    own = (face >= plan.faces) == (np.array([*plan.observers]) == "B")[observer]
    levels = dict(zip([*plan.within, *plan.between], [*within, *between], strict=True))
    levels = {
        name: np.broadcast_to(each, own.shape) for name, each in (levels | {"observers": observer}).items()
    }

    def text(labels, codes):
        return pd.array(list(labels), str).take(np.broadcast_to(codes, own.shape).ravel())

    table = {name: text(labels, levels[name]) for name, labels in plan.levels.items()}
    table |= {
        "participant": text((f"p{n}" for n in range(len(slot))), np.arange(len(slot))[:, None]),
        "observer_group": text(plan.observers, observer),
        "own_group": text(plan.observers, observer),
        "face": text((f"f{n}" for n in face), face),
        "face_group": text("AB", 1 * (face >= plan.faces)),
    }
    return levels | {"own": 1 * own}, turn >= cells, table


def _latent(plan, levels, effects, rng, spread=1.0):
    sizes = plan.within | plan.between | {"own": 2, "observers": 2}
    people, faces = levels["own"].shape
    total = spread * (rng.normal(0, 0.3, (people, 1)) + rng.normal(0, 0.4, faces))
    for term, size in effects.items():
        total = total + size * np.prod(
            [levels[name] / (sizes[name] - 1) - 0.5 for name in term.split(" x ")], axis=0
        )
    for names, sd, unit in (
        ([*plan.within, "own"], plan.person_sd, np.arange(people)[:, None]),
        ([*plan.within, *plan.between, "observers"], plan.face_sd, np.arange(faces)),
    ):
        for term in (term for size in (1, 2) for term in combinations(names, size)):
            shape = [sizes[name] for name in term]
            slopes = rng.normal(0, spread * sd / 1.4 ** len(term), (unit.size, *shape))
            if shape[0] > 2:  # the levels differ unequally, so there is no sphericity
                slopes[:, 0] *= 2
            total = total + slopes[(unit, *(levels[name] for name in term))]
    return total


def recognition(plan, rng, ratings=True):
    levels, old, table = _frame(plan, rng)
    memory = 1.4 + _latent(plan, levels, plan.effects, rng)
    criterion = 0.7 + _latent(plan, levels, plan.laxer, rng, 0.6)
    evidence = rng.normal(old * memory - criterion, np.where(old, plan.old_sd, 1)).ravel()
    log_rt = _latent(plan, levels, plan.effects, rng).ravel() / -4 + rng.normal(0, 0.25, old.size)
    answers = {
        "studied": old.ravel(),
        "said_old": 1.0 * (evidence > 0),
        "response": 3 - np.floor(evidence / 0.6).clip(-3, 2) if ratings else np.nan,
        "scale_max": 6.0 if ratings else np.nan,
        "rt": np.exp(log_rt) * np.where(rng.random(old.size) < 0.02, 5, 1),
    }
    return pd.DataFrame(table | answers | {"list": "", "block_order": "", "protocol": "recognition"})


def ratings(plan, rng):
    levels, _, table = _frame(plan, rng)
    response = np.rint(rng.normal(5 + _latent(plan, levels, plan.effects, rng), 1)).clip(1, 9).ravel()
    return pd.DataFrame(table | {"response": response, "question": "typicality", "protocol": "typicality"})


def naming(plan, rng, cycles=2):
    levels, old, table = _frame(plan, rng)
    skill = 0.6 + _latent(plan, levels, plan.effects, rng) + rng.normal(0, 0.5, old.shape)
    once = pd.DataFrame(table)
    return pd.concat(once.assign(correct=1.0 * (rng.normal(skill) > 0).ravel()) for _ in range(cycles))


def similarity(plan, rng):
    """The pairs of one face group and level. A pair is as similar as its two faces are typical."""
    levels, _, table = _frame(plan, rng)
    typical = _latent(plan, levels, plan.effects, rng).ravel()
    faces = pd.DataFrame(table | {"typical": typical})
    pairs = faces.merge(faces, on=[name for name in table if name != "face"]).query("face_x < face_y")
    response = np.rint(rng.normal(5 + (pairs["typical_x"] + pairs["typical_y"]) / 2, 1)).clip(1, 9)
    pairs = pairs.rename(columns={"face_x": "left_face", "face_y": "right_face"})
    return pairs.assign(response=response, left_group=pairs["face_group"], right_group=pairs["face_group"])


TWO_BY_TWO_BY_TWO = Plan(effects={"own": 0.5, "view": -0.6, "view x own": -0.4, "advice": 0.3})
_MAIN = {"own": 0.6, "view": -0.9, "advice": 0.4}
_SMALL = Plan(effects=_MAIN, faces=24)
# Each is a kind of trial and a plan with no interaction.
NULL_SCENARIOS = {
    "recognition, no effect at all": ("confidence", Plan()),
    "recognition, main effects, two observer groups": (
        "confidence",
        Plan(effects=_MAIN, people=8, observers="AB"),
    ),
    "recognition, an interaction in bias alone": (
        "confidence",
        Plan(effects=_MAIN, laxer={"view x own": 0.7}),
    ),
    "old/new answers, an interaction in bias alone": (
        "old/new",
        Plan(effects=_MAIN, laxer={"view x own": 0.7}),
    ),
    "recognition, faces that keep one level": ("confidence", _SMALL._replace(rotate=False, people=30)),
    "ratings, three levels of each factor": ("rating", Plan({"view": 3}, {"advice": 3}, _MAIN, 9, 24)),
    "ratings, three levels that keep their faces": (
        "rating",
        Plan({"view": 3}, {"advice": 2}, {}, 20, 24, rotate=False),
    ),
    "naming": ("naming", _SMALL),
    "similarity": ("similarity", _SMALL._replace(faces=12)),
    "response times": ("rt", _SMALL),
}


def false_claims(scenario, rng):
    """Whether each term that has no true effect is found, by the test that its finding rests on."""
    kind, plan = NULL_SCENARIOS[scenario]
    if kind in ("confidence", "old/new"):
        trials = recognition(plan, rng, ratings=kind == "confidence")
        measure = detection(trials)
    elif kind == "rt":
        trials = recognition(plan, rng).query("said_old == studied")
        trials, measure = without_outliers(trials, list(plan.levels)), TIME
    elif kind == "naming":
        trials, measure = naming(plan, rng), accuracy()
    else:
        trials = {"rating": ratings, "similarity": similarity}[kind](plan, rng)
        faces = [name for name in ("face", "left_face", "right_face") if name in trials]
        measure = Measure(kind, [Score(kind, mean_of("response"))], faces=faces)
    own = trials["face_group"] == trials["own_group"]
    within = {name: plan.levels[name] for name in plan.within} | {"face_group": (False, True)}
    between = {name: plan.levels[name] for name in plan.between} | {"observer_group": [*plan.observers]}
    layout = Layout.of(trials.assign(face_group=own), measure, within, between)
    names = [name for name, levels in (within | between).items() if len(levels) > 1]
    sizes = range(1 + bool(plan.effects), len(names) + 1)
    tests = {" x ".join(term): layout.effect(term) for size in sizes for term in combinations(names, size)}
    if not plan.effects:
        at_first = ({name: levels[:1]} for name, levels in plan.levels.items())
        tests |= {f"face_group at {at}": layout.effect(["face_group"], at) for at in at_first}
    return {name: effect.test.p < 0.05 for name, effect in tests.items()}
