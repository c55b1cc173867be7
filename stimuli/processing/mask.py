"""What an aligned image shows: the face inside its own outline, an inner oval, or the whole head."""

from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

from ...protocols.image_formats import ImageFormat
from .align import in_view
from .luminance import equate_luminance

MARGIN = 0.042  # of the eye distance, inside the outline, since a landmark may lie a little outside the face


@dataclass(frozen=True, eq=False)
class View:
    opacity: np.ndarray  # from 0 to 255
    measured: np.ndarray  # the pixels on which luminance and contrast are measured and equated

    @classmethod
    def unmasked(cls, image_format: ImageFormat) -> "View":
        return cls(in_view(image_format) * np.uint8(255), in_view(image_format))

    @classmethod
    def of(cls, face: np.ndarray, image_format: ImageFormat, head: np.ndarray | None = None) -> "View":
        """Of the pixels inside a face's outline, and for the whole head, of those too."""
        opacity = softened(face, image_format)
        return cls(opacity if head is None else softened(face | head, image_format), opacity == 255)


def inside(outline: np.ndarray, image_format: ImageFormat) -> np.ndarray:
    """The pixels within a smooth closed curve through some points (Catmull & Rom, 1974)."""
    before, start, end, after = (np.roll(outline, shift, axis=0)[:, None] for shift in (1, 0, -1, -2))
    t = np.linspace(0, 1, 6, endpoint=False)[:, None]
    bend = 2 * before - 5 * start + 4 * end - after + t * (3 * (start - end) + after - before)
    curve = start + t / 2 * (end - before + t * bend)
    image = Image.new("1", (image_format.width, image_format.height))
    ImageDraw.Draw(image).polygon(np.rint(curve).ravel().tolist(), fill=1)
    return np.asarray(image)


def softened(region: np.ndarray, image_format: ImageFormat) -> np.ndarray:
    """Opacity that is 0 outside a region and for a margin inside it, and then rises over the soft edge."""
    from scipy.special import ndtri

    margin, width = MARGIN * image_format.eye_distance, max(image_format.soft_edge, 1)
    spread = (margin + width) / 2
    # Blurring a straight edge gives the normal integral of the distance from it. It also rounds corners.
    depth = spread * ndtri(np.linspace(0, 1, 256))
    rise = ((depth - margin) / width).clip(0, 1)
    padded = Image.fromarray(np.pad(region, 1) * np.uint8(255))  # so that it fades at the frame's edge too
    blurred = np.asarray(padded.filter(ImageFilter.GaussianBlur(spread)))[1:-1, 1:-1]
    return np.rint(255 * rise**2 * (3 - 2 * rise)).astype(np.uint8)[blurred] * region


def meets_frame(view: View, image_format: ImageFormat) -> bool:
    """Whether a mask fades out because the image ends."""
    edge = round(MARGIN * image_format.eye_distance) + 2
    return bool(view.opacity.sum() > view.opacity[edge:-edge, edge:-edge].sum())


def finish(pixels: np.ndarray, view: View, image_format: ImageFormat) -> Image.Image:
    """The image as it is shown. The border comes last, or it would bleed into the averages."""
    image = Image.fromarray(
        equate_luminance(pixels, view.measured, image_format.mean, image_format.grey_levels)
    )
    if view.opacity.min() == 255:
        return image
    border = Image.new("L", image.size, image_format.border).convert(image.mode)
    return Image.composite(image, border, Image.fromarray(view.opacity))
