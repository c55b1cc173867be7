"""Where a set's images came from and what was done to them, for a Method section."""

from ..common.text import decode, read_bytes
from ..data.tables import read_table
from ..protocols.image_formats import ImageFormat
from .faceset import CREDIT_FILE, EYES_FILE, FaceSet

LANDMARKS = {
    "template": "templates",
    "automatic": "MediaPipe's face mesh",
    "table": "positions given by hand",
}
MASKS = {
    "outline": "cut to the outline of the face, without hair, ears, neck or backdrop",
    "oval": "cut to an oval around the inner features",
    "head": "cut to the head, with its hair and without neck or backdrop",
}


def method_sentences(faces: FaceSet) -> list[str]:
    """Only what the set records: one that was made by other means has no format."""
    used, first, file = faces.image_format, faces.manifest.iloc[0], faces.folder / CREDIT_FILE
    width, height = faces.image(first["face"], first["expression"]).size
    what = "computer-generated faces" if faces.generated else "photographs" if used else "images"
    credit = " ".join(decode(read_bytes(file, 1)).split()).removesuffix(".") if file.is_file() else ""
    look = "colour" if faces.colour else f"{used.grey_levels} grey levels" if used else "grey"
    sentences = [
        f"The stimuli were {what} of {width} x {height} pixels, shown in {look}.",
        credit and f"They came from {credit}.",
        *((_alignment(faces, used), _cutting(used), _equating(used)) if used else ()),
    ]
    return list(filter(None, sentences))


def _alignment(faces: FaceSet, used: ImageFormat) -> str:
    file = faces.folder / EYES_FILE
    found_by = set(read_table(file, ["found_by"])["found_by"]) if file.is_file() else set()
    sources = " or ".join(words for source, words in LANDMARKS.items() if source in found_by)
    whose = "which were" if used.equate_size else "at one scale, at which the median face's were"
    aligned = f"They were aligned on the pupils, {whose} {used.eye_distance:g} pixels apart in a front view."
    return aligned + (sources and f" The pupils were located by {sources}.")


def _cutting(used: ImageFormat) -> str:
    if used.mask:
        edge = f", and faded over {used.soft_edge:g} pixels into" if used.soft_edge else ", on"
        return f"Each was {MASKS[used.mask]}{edge} grey level {used.border}."
    if used.oval_area:
        return f"Each was seen through an oval of {used.oval_area:,.0f} pixels, on grey level {used.border}."
    return ""


def _equating(used: ImageFormat) -> str:
    region = "the face's pixels" if used.mask else "the oval" if used.oval_area else "the whole image"
    steps = []
    if used.mean:
        steps.append(f"each image was brought to a mean grey level of {used.mean:g} by a gamma curve")
    if used.equate_contrast:
        steps.append(
            "the groups' mean contrasts were matched within each sex, by one tone curve for each group"
        )
    if not steps:
        return "Luminance and contrast were not equated."
    return f"Over {region}, {', and '.join(steps)}{', with hues unchanged' if used.colour else ''}."
