"""Representations: ways to turn each image into a vector, so that any two images are some distance apart."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from ...common.errors import CannotAnalyseError, FacespaceError, listing
from ...data.formats.headers import fold
from ...data.identifiers import without_zeros
from ...data.tables import numbers, read_table, refuse, whole
from ...protocols.analysis_options import eigenvector_range, is_table
from ...stimuli import labels
from ...stimuli.faceset import FaceSet
from ..models.autoassociator import Autoassociator
from .images import Image, Reader, positions, read_images
from .predictions import FEWEST_FACES

_ABOUT_THE_IMAGE = ("file", "face", "expression")


def represent(
    name: str, face_set: FaceSet, images: Sequence[Image], read: Reader = read_images
) -> np.ndarray:
    """A row for each image, in the representation that `analysis.representations` calls `name`."""
    if absent := [f"{face} ({label})" for face, label in images if not face_set.has(face, label)]:
        raise CannotAnalyseError(f"{face_set.folder.name} has no image of {listing(absent)}.")
    if is_table(name):
        return embedding(face_set.folder / name, face_set, images)
    if name == "shape":
        return shapes(face_set, images)
    known = _alike(face_set, images)
    vectors = read(face_set, known)[1]
    if name != "pixels":
        memory = Autoassociator(vectors)
        first, last = eigenvector_range(name) or (1, memory.rank)
        if last > memory.rank:
            raise CannotAnalyseError(
                f"A memory of these {len(known)} images has only {memory.rank} eigenvectors."
            )
        vectors = memory.project(vectors)[:, first - 1 : last]
    row = positions(known)
    return vectors[[row[image] for image in images]]


def distances(vectors: np.ndarray) -> np.ndarray:
    """Euclidean, between every two rows. Through dot products, as `pdist` is slow on long rows."""
    centred = vectors - vectors.mean(axis=0)
    products = centred @ centred.T
    halves = products.diagonal() - products
    return np.sqrt((halves + halves.T).clip(0))


def _alike(face_set: FaceSet, images: Sequence[Image]) -> tuple[Image, ...]:
    """These images, and the set's other individuals of the same groups in the same kinds of photograph."""
    rows = face_set.manifest[["face", "expression", "group", "average"]].to_numpy().tolist()
    shown, kinds = map(set, zip(*images, strict=True))
    groups = {group for face, _, group, _ in rows if face in shown}
    others = [
        (face, kind)
        for face, kind, group, average in rows
        if group in groups and kind in kinds and not average
    ]
    return tuple(sorted({*images, *others}))


def shapes(face_set: FaceSet, images: Sequence[Image]) -> np.ndarray:
    """Landmarks, without their place, size and tilt: generalised Procrustes analysis (Kent, 1994)."""
    found = [face_set.landmarks(*image) for image in images]
    counts = np.array([0 if points is None else len(points) for points in found])
    if not counts.any():
        raise CannotAnalyseError(
            f"{face_set.folder.name} has no landmarks. 'facespace stimuli prepare' saves them with a set."
        )
    if (odd := counts != np.bincount(counts[counts > 0]).argmax()).any():
        names = (f"{face} ({label})" for (face, label), lacks in zip(images, odd, strict=True) if lacks)
        raise CannotAnalyseError(f"The landmarks of {listing(names)} are missing, or of another kind.")
    points = np.array(found) @ [1, 1j]
    points -= points.mean(axis=1, keepdims=True)
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    mean = np.linalg.svd(points, full_matrices=False)[2][0]
    points *= np.exp(-1j * np.angle(points @ mean.conj()))[:, None]
    return np.hstack([points.real, points.imag])


def embedding(path: Path, face_set: FaceSet, images: Sequence[Image]) -> np.ndarray:
    """From a table with a row for each image, named by `file`, or by `face` and perhaps `expression`."""
    if not path.is_file():
        raise CannotAnalyseError(f"There is no {path.name} beside the images of {path.parent.name}.")
    try:
        table = whole(read_table(path))
        rows = _rows_of(table, face_set, images)
        # A copy of the manifest with columns added is a table too, and its own columns are no dimensions.
        described = {*_ABOUT_THE_IMAGE, *face_set.manifest.columns, *_row_numbers(table)}
        return _numbers(table.iloc[rows].loc[:, [name for name in table if name not in described]])
    except FacespaceError as error:
        # A report gets passed on, so it names no folder of this computer.
        raise CannotAnalyseError(str(error).replace(str(path), path.name)) from error


def _row_numbers(table: pd.DataFrame) -> list[str]:
    """Columns that only count the rows, as pandas and R add. As a dimension, one would swamp the rest."""
    counts = [{*map(str, range(start, start + len(table)))} for start in (0, 1)]
    columns = zip(table.columns, table.to_numpy().T, strict=True)
    return [name for name, cells in columns if len(cells) >= FEWEST_FACES and {*cells} in counts]


def _rows_of(table: pd.DataFrame, face_set: FaceSet, images: Sequence[Image]) -> np.ndarray:
    path = table.attrs["path"]
    if "file" in table:
        column, keys = "file", table["file"].str.replace("\\", "/")
        wanted = [face_set.path(*image).relative_to(face_set.folder).as_posix() for image in images]
    elif "face" in table:
        kinds = table["expression"].map(labels.expression) if "expression" in table else "neutral"
        known = {*face_set.manifest["face"]}
        spelling = {without_zeros(fold(face)): face for face in known}  # a spreadsheet turns 007 into 7
        faces = table["face"].replace(
            {face: spelling.get(without_zeros(fold(face)), face) for face in {*table["face"]} - known}
        )
        column, keys = "face", faces + " (" + kinds + ")"
        wanted = [f"{face} ({label})" for face, label in images]
    else:
        raise FacespaceError(
            f"{path} needs a column 'file' or 'face', as in the manifest, to name each image."
        )
    refuse(table, column, keys.duplicated(), "is listed twice. Give each image one row")
    rows = pd.Index(keys).get_indexer(pd.Index(wanted))
    if (rows < 0).any():
        raise FacespaceError(f"{path} has no row for {listing(np.array(wanted)[rows < 0])}.")
    return rows


def _numbers(table: pd.DataFrame) -> np.ndarray:
    """All cells are read as one column, since a network has thousands."""
    cells = pd.DataFrame(
        {"the cell": table.to_numpy().ravel()}, table.index.repeat(table.shape[1]), dtype=str
    )
    cells.attrs = table.attrs
    values = numbers(cells, "the cell")
    refuse(cells, "the cell", values.isna(), "is blank or missing. Give each image a number in every column")
    vectors = values.to_numpy().reshape(table.shape)
    if not np.ptp(vectors, axis=0).any():
        raise FacespaceError(f"{table.attrs['path']} has no column of numbers in which the images differ.")
    return vectors
