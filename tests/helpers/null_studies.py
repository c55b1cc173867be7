"""Whole studies by the responders `random` and `no-effect`, with new people and faces each time."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import study_1994
import study_2004
from PIL import Image

from facespace.analysis.dataset import Dataset
from facespace.analysis.findings import findings_table
from facespace.analysis.pipeline import run_stages
from facespace.protocols.analysis_options import AnalysisOptions
from facespace.stimuli.faceset import FaceSet

# With no own-group effect, faces still differ in ways that people agree on, and so do people.
TRUE_WITH_NO_EFFECT = (
    "axes",
    "canonical_correlation",
    "reliable_advantage",
    "separating_dimension",
    "space_predicts_naming",
    "structure_relation: typicality with memorability",
)
QUICK = AnalysisOptions.model_validate(
    {
        "recognition": {"mixed_model": False},
        "structure": {"resamples": 0},
        "face_space": {"starts": 1},
        "identification": {"resamples": 30},
    }
)


def recognition_trials(latent, rng, people, group):
    faces, slot = latent.faces, np.arange(people)
    halves = np.random.default_rng(latent.seed).permuted(
        np.tile(np.arange(len(faces) // 2) % 2, (3, 2, 1)), axis=2
    )
    studied = halves.reshape(3, -1)[slot // 2 % 3] == slot[:, None] % 2
    observers = latent.observers(people, group, rng)
    response = observers.confidence(observers.evidence(np.indices(studied.shape)[1], studied), 6)
    columns = {"face": faces.index.to_numpy(), "face_group": faces["group"].to_numpy(), "studied": studied}
    columns |= {"response": 1.0 * response, "list": (slot[:, None] % 6).astype(str)}
    columns |= {"block_order": (slot[:, None] // 2 % 2).astype(str)}
    return study_2004.table(columns, f"R{group}", group).assign(scale_min=1.0, scale_max=6.0)


def noise_images(faces, rng):
    """A stand-in for a face set, whose images have nothing to do with the faces."""
    images = dict(zip(faces.index, rng.integers(0, 256, (len(faces), 16, 12), np.uint8), strict=True))

    class Noise(FaceSet):
        def grey(self, face, expression="neutral"):
            return Image.fromarray(images[face])

    manifest = faces.reset_index(names="face").assign(
        expression="neutral", file=faces.index, source="generated"
    )
    return Noise(Path("noise"), manifest.assign(sex=np.resize(["female", "male"], len(faces))))


def at_random(trials, rng):
    if "chosen_face" in trials:
        chosen = rng.choice(trials["face"].unique(), len(trials))
        return trials.assign(chosen_face=chosen, correct=1.0 * (chosen == trials["face"]))
    return trials.assign(response=1.0 * rng.integers(trials["scale_min"], trials["scale_max"] + 1))


def dataset(trials, responder, rng, **more):
    trials = {task: pd.concat(tables, ignore_index=True) for task, tables in trials.items()}
    if responder == "random":
        trials = {task: at_random(table, rng) for task, table in trials.items()}
    if "recognition" in trials:
        trials["recognition"]["said_old"] = 1.0 * (trials["recognition"]["response"] < 4)
    return Dataset(trials, options=QUICK, seed=int(rng.integers(2**32)), **more)


def study_of_1994(responder, rng, raters=20, faces=120, images=False):
    latent = study_1994.population({"A": faces, "B": faces}, rng, "no-effect")
    recognition = [recognition_trials(latent, rng, *group) for group in ((26, "A"), (9, "B"))]
    rating = [study_1994.dataset(latent, 0, raters, own=own, rng=rng).trials["rating"] for own in "AB"]
    data = dataset({"recognition": recognition, "rating": rating}, responder, rng)
    people = data.trials["recognition"]["participant"].unique()
    contact = pd.DataFrame(
        {"participant": people, "item": "contact", "response": rng.integers(1, 6, len(people))}
    )
    face_sets = {"recognition": noise_images(latent.faces, rng)} if images else {}
    return replace(data, questionnaire=contact, face_sets=face_sets)


def study_of_2004(responder, rng, raters=22, namers=30, faces=22):
    latent = study_2004.draw_population(rng, faces, responder="no-effect")
    similarity = [study_2004.similarity_trials(latent, rng, raters, group) for group in "AB"]
    naming = [study_2004.naming_trials(latent, rng, namers, group) for group in "AB"]
    return dataset({"similarity": similarity, "naming": naming}, responder, rng)


def false_claims(data, responder):
    """A row for each finding that would be false: its `claim`, and whether it was `made`."""
    found = findings_table(each for result in run_stages(data, data.trials) for each in result.findings)
    measure = found["measure"].replace({"d_prime": "recognition", "roc_area": "recognition"})
    found["claim"] = (found["finding"] + ": " + measure).str.removesuffix(": ")
    found["made"] = found["verdict"].isin(["supported", "opposite"])
    true = found["claim"].str.startswith(TRUE_WITH_NO_EFFECT) & (responder == "no-effect")
    return found.loc[~true, ["claim", "observer_group", "made"]]


def rates(study, responder, rng, studies, **sizes):
    """How often each false claim was made, and out of how many chances."""
    rows = pd.concat(false_claims(study(responder, rng, **sizes), responder) for _ in range(studies))
    made = rows.groupby("claim")["made"]
    chances = made.size().clip(lower=studies)  # some claims are not even listed where a stage has no basis
    return pd.DataFrame({"share": made.sum() / chances, "chances": chances})
