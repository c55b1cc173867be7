"""What simulated people take from the images: which faces are alike, and which are remembered."""

import numpy as np
import pandas as pd
from PIL import Image
from scipy.special import ndtri

from ...analysis.representations.spaces import represent
from ...stimuli.faceset import FaceSet

THUMBNAIL = (48, 64)  # small enough to be quick, and large enough to keep a mole
# How being well reconstructed goes with the four factors. It is between the cosine's rows in Tables 5A and 5B
# of O'Toole et al. (1994), since all observers share the factors.
RECALL_LOADINGS = np.array([0.3, 0, -0.4, -0.85])


def face_vectors(face_set: FaceSet, faces: pd.Index, representation: str | None) -> np.ndarray:
    """A row for each face, from its neutral image or else its first. With no representation, a thumbnail."""
    first = face_set.manifest.drop_duplicates("face").set_index("face")["expression"]
    images = [(face, "neutral" if face_set.has(face) else first[face]) for face in faces]
    if representation:
        return represent(representation, face_set, images)
    thumbnails = [face_set.grey(*image).resize(THUMBNAIL, Image.Resampling.BOX) for image in images]
    return np.array(thumbnails, float).reshape(len(faces), -1)


def deviations(vectors: np.ndarray, cell: np.ndarray) -> np.ndarray:
    return vectors - np.array([vectors[cell == each].mean(axis=0) for each in range(cell.max() + 1)])[cell]


def positions(vectors: np.ndarray, cell: np.ndarray, dimensions: int) -> np.ndarray:
    """The principal components of the differences within cells, as normal scores in each cell."""
    centred = deviations(vectors, cell)
    scores = np.zeros((len(vectors), dimensions))
    components = np.linalg.eigh(centred @ centred.T)[1][:, ::-1][:, :dimensions]
    scores[:, : len(vectors)] = components * np.sign((components**3).sum(axis=0))
    return _normal_scores(scores, cell)


def factors(errors: np.ndarray, group: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Memorability, familiarity, criterion and accuracy: uncorrelated, and standard normal in each group.

    `errors` is what other faces leave unexplained of each face. As O'Toole et al. (1994) found, a face is
    recognised well if that is much, and rated memorable if it is little but for one small feature.
    """
    errors = np.abs(errors)
    recall, feature = _normal_scores(
        np.column_stack([-np.linalg.norm(errors, axis=1), errors.max(axis=1)]), group
    ).T
    feature = feature - recall * (feature @ recall) / max(recall @ recall, 1e-12)
    sources = np.column_stack(
        [_normal_scores(feature[:, None], group), rng.standard_normal((len(group), 2)), recall]
    )
    # The mirror that takes the last axis to the loadings keeps the sources uncorrelated.
    normal = np.eye(4)[3] - RECALL_LOADINGS / np.linalg.norm(RECALL_LOADINGS)
    return sources - 2 * np.outer(sources @ normal, normal) / (normal @ normal)


def reconstruction_errors(vectors: np.ndarray) -> np.ndarray:
    """What is left of each row, at unit length, after the best mixture of all the others.

    The slight ridge allows for an image that is a mixture of others, as an average face may be.

    >>> reconstruction_errors(np.array([[1.0, 0], [3, 4]])).round(2) + 0
    array([[ 0.64, -0.48],
           [ 0.  ,  0.8 ]])
    """
    unit = vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-12)
    inverse = np.linalg.inv(unit @ unit.T + 1e-6 * np.eye(len(unit)))
    return inverse @ unit / inverse.diagonal()[:, None]


def _normal_scores(values: np.ndarray, cell: np.ndarray) -> np.ndarray:
    ranks = pd.DataFrame(values).groupby(cell).rank().to_numpy()
    return ndtri((ranks - 0.5) / np.bincount(cell)[cell, None])
