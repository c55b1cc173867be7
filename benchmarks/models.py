"""The comparison of representations: beside rsatoolbox, and how often it picks the right one.

`python benchmarks/models.py` prints the values of rsatoolbox that tests/analysis/test_agreement.py records.
"""

import tempfile
from collections import defaultdict
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
from harness import Result, peak_megabytes, timed
from scipy.spatial.distance import pdist
from scipy.stats import binom

from facespace.analysis.representations.agreement import Predictions, agreement

STUDIES, NULL_STUDIES = 50, 100
NAMES = "pixels", "shape", "network 20-55"


def matrices(rng, faces, people, models=3):
    """People's dissimilarities, which follow the first of the models', as rows of pairs."""
    predicted = np.array([pdist(rng.normal(size=(faces, 6))) for _ in range(models)])
    return predicted[0] + rng.normal(size=(people, predicted.shape[1])), predicted


def ours(observed, predicted, faces, resamples):
    predictions = Predictions(observed, predicted[:, None], np.array(np.triu_indices(faces, 1)))
    found = agreement(predictions, np.random.default_rng(0), resamples)
    return found.r.mean(axis=1), found.ceilings, [found.test(each).se for each in np.eye(len(predicted))]


def for_rsatoolbox(observed, predicted):
    from rsatoolbox.model import ModelFixed
    from rsatoolbox.rdm import RDMs

    return [ModelFixed(str(n), RDMs(row[None])) for n, row in enumerate(predicted)], RDMs(observed)


def their_values(observed, predicted):
    from rsatoolbox.inference import eval_fixed

    found = eval_fixed(*for_rsatoolbox(observed, predicted), method="corr")
    return found.get_means(), np.ravel(found.noise_ceiling)


def their_errors(observed, predicted, resamples, name):
    """Without the noise ceiling of each resample where it can be left out, as ours has none."""
    from rsatoolbox import inference

    options = {"boot_noise_ceil": False} if name == "eval_bootstrap" else {}
    return getattr(inference, name)(
        *for_rsatoolbox(observed, predicted), method="corr", N=resamples, **options
    ).get_sem()


def beside_rsatoolbox(rng, faces, resamples, peer="eval_bootstrap"):
    given = matrices(rng, faces, 22)
    work = partial(ours, *given, faces, resamples)
    seconds, (r, ceilings, errors) = timed(work, 3)
    result = Result(
        f"bootstrap, {resamples} resamples", f"{faces} faces", seconds, peak_megabytes(work), target="5 x"
    )
    if find_spec("rsatoolbox"):
        gap = np.abs(np.concatenate([r, ceilings]) - np.concatenate(their_values(*given))).max()
        result.peer = f"rsatoolbox {peer}"
        result.peer_seconds, theirs = timed(partial(their_errors, *given, resamples, peer), 1)
        result.fit = f"r and ceilings within {gap:.0e}; SE {np.round(errors, 4)}, peer {np.round(theirs, 4)}"
        result.met = bool(gap < 1e-6 and result.peer_seconds >= 5 * seconds)
    return result


def recovery(face_set, rng):
    import study_models

    vectors = {name: study_models.vectors_of(face_set, name) for name in NAMES}
    for task in study_models.TASKS:
        picked = defaultdict(lambda: dict.fromkeys(NAMES, 0))
        for name in np.repeat(NAMES, STUDIES).tolist():
            data = study_models.study(task, face_set, NAMES, vectors[name], rng)
            samples = {"distinctiveness" if task == "recognition" else "": data}
            if task == "recognition":
                samples["summed_similarity"] = study_models.by_summed_similarity(data, vectors[name], rng)
            for predictor, sample in samples.items():
                rows = study_models.means(study_models.compared(sample))
                rows = rows.loc[rows["predictor"].str.contains(predictor)]
                picked[predictor][name] += rows.groupby("representation")["r"].mean().idxmax() == name
        for predictor, counts in picked.items():
            fit = "; ".join(f"{name} {count}" for name, count in counts.items())
            met = min(counts.values()) >= 0.9 * STUDIES
            yield Result(
                f"picks the driver: {task} {predictor}", f"{STUDIES} studies", fit=fit, target="90%", met=met
            )


def false_support(face_set, rng):
    """Random responders, and people who agree on a space that has nothing to do with the images."""
    import study_models

    for task in study_models.TASKS:
        for responder in "random", "default":
            found = []
            for _ in range(NULL_STUDIES):
                unrelated = pd.DataFrame(rng.normal(size=(len(face_set.faces), 6)), face_set.faces.index)
                data = study_models.study(task, face_set, NAMES, unrelated, rng, responder)
                result = study_models.compared(data)  # it lacks a basis if guesses fall below chance
                found += [] if result.lacks else [study_models.means(result)]
            rows = pd.concat(found).assign(reliable=lambda rows: rows["p"] < 0.05)
            counts = rows.groupby(["representation", "measure", "predictor"])["reliable"].sum()
            shares = counts / NULL_STUDIES
            fit = f"p < .05 in {shares.mean():.1%}, and for no test in over {shares.max():.0%}"
            met = counts.max() <= binom.isf(0.05 / len(counts), NULL_STUDIES, 0.05)
            work = f"{task}, {'random' if responder == 'random' else 'unrelated'} answers"
            yield Result(
                work, f"{NULL_STUDIES} studies", fit=fit, target="5%, within Monte Carlo error", met=met
            )


def measure(rng):
    from facespace.stimuli.faceset import FaceSet
    from facespace.stimuli.synthetic.generate import generate_sets

    yield beside_rsatoolbox(rng, 44, 1000)
    yield beside_rsatoolbox(rng, 440, 100)
    with tempfile.TemporaryDirectory() as folder:
        generate_sets(Path(folder), "AB", int(rng.integers(10**6)))
        face_set = FaceSet.load(Path(folder, "faces-1994"))
        yield from recovery(face_set, rng)
        yield from false_support(face_set, rng)


if __name__ == "__main__":
    print(*(each.round(9).tolist() for each in their_values(*matrices(np.random.default_rng(20), 12, 5))))
