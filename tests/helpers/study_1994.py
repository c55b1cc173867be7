"""Simulated recognition and rating trials, as the 1994 study's analyses are given them."""

import numpy as np
import pandas as pd
from study_2004 import PARAMETERS, table

from facespace.analysis.dataset import Dataset
from facespace.experiments.simulation.latent_faces import LatentFaces

POINTS = {"typicality": 4, "memorability": 4, "attractiveness": 4, "familiarity": 2, "repetition": 2}


def population(faces, seed=0, responder="default"):
    """`faces` is a face set's table of faces, or else how many there are in each group."""
    if isinstance(faces, dict):
        groups = {f"{group}{n:03}": group for group, count in faces.items() for n in range(count)}
        faces = pd.DataFrame({"group": groups, "average": False})
    return LatentFaces.draw(faces, PARAMETERS, responder, np.random.default_rng(seed))


def dataset(population, observers=26, raters=20, questions=POINTS, own="A", rng=None, **more):
    rng, faces = rng or np.random.default_rng(1), population.faces

    def rows(name, **columns):
        columns = {"face": faces.index.to_numpy(), "face_group": faces["group"].to_numpy()} | columns
        return table(columns, f"{name} {own}", own)

    trials, rated = {}, []
    if observers:
        face = np.tile(np.arange(len(faces)), (observers, 1))
        studied = (face // 2 + np.arange(observers)[:, None]) % 2 == 0
        said_old = population.observers(observers, own, rng).evidence(face, studied) > 0
        trials["recognition"] = rows("recognition", studied=studied, said_old=said_old * 1.0)
    for question, points in questions.items():
        people, least = population.observers(raters, own, rng), int(points > 2)
        steps = people.rate(np.tile(np.arange(len(faces)), (raters, 1)), question, points)
        scale = {"scale_min": least, "scale_max": least + points - 1}
        rated.append(rows(question, question=question, response=steps + float(least), **scale))
    if rated:
        trials["rating"] = pd.concat(rated, ignore_index=True)
    return Dataset(trials, simulated=True, **more)
