"""Any ordinary image file as upright 8-bit grey or sRGB."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from io import BytesIO
from pathlib import Path

import numpy as np
from PIL import Image, ImageCms, ImageOps

from ..common.errors import FacespaceError

BEHIND = 128  # the grey that shows through transparent pixels
IS_MISSING = "is missing. Restore it, or mend its name."


class ImageError(FacespaceError):
    """One image cannot be used. The message leaves the file to be named by whoever lists it."""


def read_grey(path: Path) -> Image.Image:
    """The file's own values, whatever its colour profile, as the papers' formats have always taken them."""
    with _opened(path) as file:
        return _flattened(_upright(file), "L")


def read_colour(path: Path) -> Image.Image:
    """In sRGB, which is what a file with no colour profile is taken to hold."""
    with _opened(path) as file:
        profile, image = file.info.get("icc_profile"), _upright(file)
        if not profile:
            return _flattened(image, "RGB")
        mode = "CMYK" if image.mode == "CMYK" else "L" if image.mode in ("1", "L", "LA") else "RGB"
        try:
            converted = _to_srgb(profile, mode).apply(image.convert(mode))
        except (ImageCms.PyCMSError, OSError) as error:
            raise ImageError("has a colour profile that cannot be used. Save it again, as sRGB.") from error
        if image.has_transparency_data:
            converted.putalpha(image.convert("RGBA").getchannel("A"))
        return _flattened(converted, "RGB")


def has_colour(path: Path) -> bool:
    """Grey saved as RGB has none, and nor has a file that cannot be read."""
    try:
        with _opened(path) as file:
            if Image.getmodebase(file.mode) == "L":
                return False
            pixels = np.asarray(_flattened(file, "RGB"))
    except ImageError:
        return False
    return bool((pixels[..., 1:] != pixels[..., :1]).any())


@contextmanager
def _opened(path: Path) -> Iterator[Image.Image]:
    try:
        # Given a path, Pillow maps an uncompressed TIFF into memory, and scrambles one that is rotated.
        with path.open("rb") as raw, Image.open(raw) as file:
            yield file
    except ImageError:
        raise
    except FileNotFoundError as error:
        raise ImageError(IS_MISSING) from error
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise ImageError("is damaged, or not a JPEG, PNG, TIFF or BMP image. Save it again.") from error


def _upright(file: Image.Image) -> Image.Image:
    ImageOps.exif_transpose(file, in_place=True)
    if not file.mode.startswith(("I", "F")):
        return file
    values = np.asarray(file)  # Pillow's own conversion would clip these, not scale them
    white = 65535 if file.mode != "F" else 1 if values.max() <= 1 else 255
    return Image.fromarray(np.rint(values.clip(0, white) * (255 / white)).astype(np.uint8))


def _flattened(image: Image.Image, mode: str) -> Image.Image:
    if image.has_transparency_data:
        backing = Image.new("RGBA", image.size, (BEHIND, BEHIND, BEHIND))
        image = Image.alpha_composite(backing, image.convert("RGBA"))
    return image.convert(mode)


@cache
def _to_srgb(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform:
    source, srgb = ImageCms.ImageCmsProfile(BytesIO(profile)), ImageCms.createProfile("sRGB")
    # Without its cache of the last pixel, threads can share it.
    return ImageCms.buildTransform(source, srgb, mode, "RGB", flags=ImageCms.Flags.NOCACHE)


def thumbnail(image: Image.Image) -> np.ndarray:
    return np.asarray(image.resize((64, 64), Image.Resampling.BOX)).ravel()


def copies(thumbnails: Sequence[np.ndarray]) -> dict[int, int]:
    """For each picture that repeats an earlier one, that one's position. Resizing does not hide a copy."""
    stack, found = np.array(thumbnails, np.int16), {}
    for later in range(1, len(stack)):
        near = np.flatnonzero(np.abs(stack[:later, ::61] - stack[later, ::61]).max(axis=1) <= 24)
        gaps = np.abs(stack[near] - stack[later])
        same = near[(gaps.max(axis=1) <= 24) & (gaps.mean(axis=1) <= 1)]
        if len(same):
            found[later] = int(same[0])
    return found
