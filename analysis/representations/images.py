"""A set's images as numbers, read once for all the stages that need them."""

from collections.abc import Callable, Iterable
from functools import cache

import numpy as np

from ...common.errors import CannotAnalyseError, listing
from ...stimuli.faceset import FaceSet
from ..dataset import Dataset
from ..models.autoassociator import inner_products

Image = tuple[str, str]  # a face, and which of its photographs
Reader = Callable[[FaceSet, tuple[Image, ...]], tuple[np.ndarray, np.ndarray]]


def read_images(face_set: FaceSet, images: tuple[Image, ...]) -> tuple[np.ndarray, np.ndarray]:
    """The grey levels, and short vectors with the same dot products.

    Those give the same cosines and distances as the pixels, for a fraction of the work.
    """
    greys = [np.asarray(face_set.grey(*image)) for image in images]
    if unusable := [
        face
        for (face, _), grey in zip(images, greys, strict=True)
        if grey.shape != greys[0].shape or not grey.any()
    ]:
        raise CannotAnalyseError(
            f"The images of {listing(unusable)} are all black, or differ in size from that of "
            f"{images[0][0]}. 'facespace stimuli prepare' gives a set one size."
        )
    pixels = np.stack(greys)
    values, vectors = np.linalg.eigh(inner_products(pixels.reshape(len(pixels), -1)))
    return pixels, vectors * np.sqrt(values.clip(0))


def positions(images: Iterable[Image]) -> dict[Image, int]:
    return {image: position for position, image in enumerate(images)}


def reader(_: Dataset) -> Reader:
    """For `Dataset.shared`."""
    return cache(read_images)
