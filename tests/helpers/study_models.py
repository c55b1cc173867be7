"""Studies whose responders are driven by one representation of the images, and what the comparison says."""

from dataclasses import replace

import null_studies
import numpy as np
import pandas as pd
import study_2004
from scipy.spatial.distance import cdist

from facespace.analysis.representations.stage import model_stages
from facespace.experiments.simulation.image_traits import face_vectors
from facespace.experiments.simulation.latent_faces import LatentFaces
from facespace.protocols.analysis_options import AnalysisOptions

TASKS = {  # the papers' faces in each cell, their sexes, and their people
    "similarity": (22, ["male"], lambda latent, rng: study_2004.similarity_trials(latent, rng, 22)),
    "naming": (22, ["male"], lambda latent, rng: study_2004.naming_trials(latent, rng, 30)),
    "recognition": (
        60,
        ["female", "male"],
        lambda latent, rng: null_studies.recognition_trials(latent, rng, 26, "A"),
    ),
}


def study(task, face_set, names, vectors, rng, responder="default"):
    """New people, on a new sample of the set's faces. `vectors` drives them, and has a row for each face."""
    per_cell, sexes, make = TASKS[task]
    faces = (
        face_set.faces[face_set.faces["sex"].isin(sexes)]
        .groupby(["group", "sex"])
        .sample(per_cell, random_state=rng)
    )
    faces = faces.sort_index()
    latent = LatentFaces.from_vectors(
        faces, vectors.loc[faces.index].to_numpy(), study_2004.PARAMETERS, "default", rng
    )
    data = null_studies.dataset({task: [make(latent, rng)]}, responder, rng, face_sets={task: face_set})
    return replace(data, options=AnalysisOptions(representations=names))


def vectors_of(face_set, name):
    return pd.DataFrame(face_vectors(face_set, face_set.faces.index, name), face_set.faces.index)


def by_summed_similarity(data, vectors, rng, sign=1):
    """The same trials, answered by an exemplar model: old, if a face is like the others that were studied."""
    trials = data.trials["recognition"]
    faces = pd.Index(trials["face"].unique())
    apart = cdist(vectors.loc[faces], vectors.loc[faces])
    np.fill_diagonal(apart, np.inf)
    studied = trials.pivot(index="participant", columns="face", values="studied")[faces]
    felt = studied.astype(float) @ pd.DataFrame(np.exp(-5 * apart / np.median(apart)), faces, faces)
    felt = felt.stack().loc[pd.MultiIndex.from_frame(trials[["participant", "face"]])].to_numpy()
    evidence = sign * 0.5 * (felt - felt.mean()) / felt.std() + 1.2 * (trials["studied"] - 0.5)
    said_old = 1.0 * (evidence + rng.normal(size=len(trials)) > 0)
    return replace(data, trials={"recognition": trials.assign(said_old=said_old)})


def compared(data):
    ((task, _),) = data.trials.items()
    (result,) = model_stages(data, task)
    return result


def means(result):
    return result.tables["model_comparison"].query("relation == 'mean'")
