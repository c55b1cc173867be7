"""Similarity and naming trials from the simulated observer, without files."""

import numpy as np
import pandas as pd

from facespace.analysis.dataset import Dataset
from facespace.experiments.population import Population
from facespace.protocols.choices import Choices
from facespace.protocols.observer import load_observer

PARAMETERS = load_observer()


def draw_population(rng, faces=22, groups="AB", responder="default"):
    """New faces, the last of each group being its average."""
    table = pd.DataFrame(
        [(f"{group}{n:02}", group, n == faces - 1) for group in groups for n in range(faces)],
        columns=["face", "group", "average"],
    )
    return Population.draw(table.set_index("face"), PARAMETERS, responder, rng)


def similarity_trials(population, rng, people=22, group="A"):
    faces, groups = population.faces.index.to_numpy(), population.faces["group"].to_numpy()
    left, right = (np.tile(side, (people, 1)) for side in np.triu_indices(len(faces), 1))
    responses = population.observers(people, group, rng).compare(left, right, 7)
    columns = {"left_face": faces[left], "right_face": faces[right], "response": responses.astype(float)}
    columns |= {"left_group": groups[left], "right_group": groups[right]}
    return _table(columns, f"S{group}", group).assign(scale_min=1.0, scale_max=7.0, phase="test")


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
        phases.append(_table(columns, f"N{group}", group).assign(phase=phase))
    return pd.concat(phases, ignore_index=True)


def _table(columns, prefix, group):
    people, trials = next(iter(columns.values())).shape
    table = pd.DataFrame({name: values.ravel() for name, values in columns.items()})
    participants = np.repeat([f"{prefix}{n:03}" for n in range(people)], trials)
    return table.assign(participant=participants, observer_group=group, own_group=group)


def study(seed=0, faces=22, raters=22, namers=30, groups="AB", observers="A", resamples=30, **face_space):
    rng = np.random.default_rng(seed)
    population = draw_population(rng, faces, groups)
    makers = {"similarity": (similarity_trials, raters), "naming": (naming_trials, namers)}
    trials = {
        task: pd.concat([make(population, rng, people, group) for group in observers], ignore_index=True)
        for task, (make, people) in makers.items()
        if people
    }
    choices = Choices.model_validate({"face_space": face_space, "identification": {"resamples": resamples}})
    return Dataset(trials, choices=choices, simulated=True)
