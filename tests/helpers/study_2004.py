"""Similarity and naming trials from the simulated observer, without files."""

import numpy as np
import pandas as pd

from facespace.analysis.dataset import Dataset
from facespace.analysis.face_space.confusions import Confusions, naming_advantages
from facespace.analysis.face_space.pairs import Ratings, density_difference
from facespace.analysis.stats.basic import paired_t
from facespace.analysis.stats.contrasts import over_people_and_faces
from facespace.experiments.simulation.latent_faces import LatentFaces
from facespace.protocols.analysis_options import AnalysisOptions
from facespace.protocols.simulation_parameters import load_observer

PARAMETERS = load_observer()


def draw_population(rng, faces=22, groups="AB", responder="default"):
    """New faces, the last of each group being its average."""
    rows = pd.DataFrame(
        [(f"{group}{n:02}", group, n == faces - 1) for group in groups for n in range(faces)],
        columns=["face", "group", "average"],
    )
    return LatentFaces.draw(rows.set_index("face"), PARAMETERS, responder, rng)


def similarity_trials(population, rng, people=22, group="A"):
    faces, groups = population.faces.index.to_numpy(), population.faces["group"].to_numpy()
    left, right = (np.tile(side, (people, 1)) for side in np.triu_indices(len(faces), 1))
    responses = population.observers(people, group, rng).compare(left, right, 7)
    columns = {"left_face": faces[left], "right_face": faces[right], "response": responses.astype(float)}
    columns |= {"left_group": groups[left], "right_group": groups[right]}
    return table(columns, f"S{group}", group).assign(scale_min=1.0, scale_max=7.0, phase="test")


def naming_trials(population, rng, people=30, group="A"):
    faces, groups = population.faces.index.to_numpy(), population.faces["group"].to_numpy()
    observers, phases = population.observers(people, group, rng), []
    for phase, looks in {"training_3": [3, 7], "test": [9] * 6}.items():
        shown = np.tile(np.arange(len(faces)), (people, len(looks)))
        cycle = np.tile(np.repeat(np.arange(len(looks)), len(faces)), (people, 1))
        chances = observers.name(shown, np.array(looks)[cycle], True)
        chosen = rng.multinomial(1, chances).argmax(axis=-1)
        columns = {"face": faces[shown], "face_group": groups[shown], "chosen_face": faces[chosen]}
        columns |= {"cycle": cycle + 1.0, "correct": (chosen == shown).astype(float)}
        phases.append(table(columns, f"N{group}", group).assign(phase=phase))
    return pd.concat(phases, ignore_index=True)


def table(columns, prefix, group):
    """Trials of one observer group, from columns that broadcast to people x trials."""
    people, trials = shape = np.broadcast_shapes(*map(np.shape, columns.values()))
    rows = pd.DataFrame({name: np.broadcast_to(values, shape).ravel() for name, values in columns.items()})
    participants = np.repeat([f"{prefix}{n:03}" for n in range(people)], trials)
    return rows.assign(participant=participants, observer_group=group, own_group=group)


def quick_study(population, rng, raters, namers):
    """Ratings and confusions of observer group A, without the tables of trials."""
    groups = population.faces["group"]
    left, right = (np.tile(side, (raters, 1)) for side in np.triu_indices(len(groups), 1))
    ratings = population.observers(raters, "A", rng).compare(left, right, 7).astype(float)
    shown = np.tile(np.arange(len(groups)), (namers, 1))
    chances = population.observers(namers, "A", rng).name(shown, np.full(shown.shape, 9), True)
    counts = rng.multinomial(6, chances).astype(float)
    return Ratings(pd.RangeIndex(raters), groups, ratings, 7), Confusions(
        pd.RangeIndex(namers), groups, counts
    )


def null_p_values(rng, raters, namers):
    """The tests on one study with no true effect and new faces."""
    ratings, confusions = quick_study(draw_population(rng, responder="no-effect"), rng, raters, namers)
    own = (ratings.groups == "A").to_numpy()
    effects = {"similarity": density_difference(ratings.values, own, ~own)}
    effects |= naming_advantages(confusions.counts, own, ~own)
    both = {name: over_people_and_faces(each).p for name, each in effects.items()}
    return both | {"hits over people": paired_t(effects["hit_rate"].values).p}


def study(seed=0, faces=22, raters=22, namers=30, groups="AB", observers="A", resamples=30, **face_space):
    rng = np.random.default_rng(seed)
    population = draw_population(rng, faces, groups)
    makers = {"similarity": (similarity_trials, raters), "naming": (naming_trials, namers)}
    trials = {
        task: pd.concat([make(population, rng, people, group) for group in observers], ignore_index=True)
        for task, (make, people) in makers.items()
        if people
    }
    options = AnalysisOptions.model_validate(
        {"face_space": face_space, "identification": {"resamples": resamples}}
    )
    return Dataset(trials, options=options, simulated=True)
