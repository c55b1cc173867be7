"""Generated face sets, for demos and pilots."""

import shutil
import zlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from ...common.native import reuse_freed_memory
from ...common.parallel import on_all_cores
from ...protocols.image_formats import PRESETS, ImageFormat
from ..images import ImageError, read_colour
from ..labels import expression
from ..processing.mask import View, inside
from ..processing.outline import outline_of
from ..replacing import replacing
from ..storage import Portrait, averages, write_set
from .head import draw_face
from .marks import Mark
from .parameters import draw_colouring, draw_traits
from .sitting import PLAIN, Sitting

SETS = ("faces-1994", "faces-2004")
# Smaller than the masked format of photographs, since a drawing has no finer detail, and is waited for.
MASKED = PRESETS["masked"].model_copy(
    update={"width": 280, "height": 350, "eye_row": 140.0, "eye_distance": 95.0}
)
PER_GROUP = 160  # in faces-1994
ROUNDING = 17  # the step between two of the 1994 format's greys
SEXES = ("female", "male")
BARE_FOREHEAD = {"fringe": 0, "temples": 3.0, "hairline": 1.08}  # or a mask's edge would show the haircut


def generate_sets(
    folder: Path,
    groups: Sequence[str],
    seed: int,
    per_group: int = PER_GROUP,
    spare: int = 0,
    keep_old: bool = False,
    marks: bool = True,
) -> None:
    """Write `faces-1994` and `faces-2004` under `folder`. No person is in both.

    The first has `per_group` faces a group, female and male in turn. The second has 21 male faces, their
    average and `spare` more faces in each group, neutral and smiling. Asking for more faces changes none.
    Without `marks`, the faces are those of the first release.
    """
    early = _portraits(PRESETS["1994"], groups, (seed, 1994), per_group, SEXES, "{}{:03}".format, marks)
    men = PRESETS["2004"].average_of + spare
    late = _portraits(PRESETS["2004"], groups, (seed, 2004), men, ("male",), "{}-m{:02}".format, marks)
    late += averages(late, PRESETS["2004"])[0]
    with replacing(folder / SETS[0], keep_old) as first, replacing(folder / SETS[1], keep_old) as second:
        write_set(first, early, PRESETS["1994"])
        # The groups are drawn with the same tones, so their contrast needs no equating.
        write_set(second, late, PRESETS["2004"].model_copy(update={"equate_contrast": False}))
        _keep_unchanged(first, folder / SETS[0])
        _keep_unchanged(second, folder / SETS[1])


def generate_set(
    folder: Path,
    groups: Sequence[str],
    seed: int,
    per_cell: int,
    labels: Sequence[str] = ("neutral",),
    colour: bool = True,
    keep_old: bool = False,
) -> None:
    """Write a masked set of `per_cell` people of each group and sex, with a photograph under each label.

    Asking for more people or more labels changes no image. Its people are in neither of the papers' sets.
    """
    shown = tuple(dict.fromkeys(map(expression, labels)))
    image_format = MASKED.model_copy(update={"colour": colour, "expressions": shown})
    portraits = _portraits(
        image_format, groups, (seed, 0), per_cell * len(SEXES), SEXES, "{}-{:03}".format, True
    )
    with replacing(folder, keep_old) as new:
        write_set(new, portraits, image_format)
        _keep_unchanged(new, folder)


def _keep_unchanged(new: Path, old: Path) -> None:
    """Another computer rounds a few pixels otherwise, and a session would take that for another face."""
    for earlier in old.glob("*.png"):
        with suppress(ImageError):
            before, now = (np.asarray(read_colour(each), np.int16) for each in (earlier, new / earlier.name))
            if (
                before.shape == now.shape
                and (gap := abs(before - now)).max() <= ROUNDING
                and gap.mean() < 0.5
            ):
                shutil.copyfile(earlier, new / earlier.name)


def _portraits(
    image_format: ImageFormat,
    groups: Sequence[str],
    seeds: tuple[int, int],
    count: int,
    sexes: Sequence[str],
    name: Callable[[str, int], str],
    marks: bool,
) -> list[Portrait]:
    unmasked = View.unmasked(image_format)
    reuse_freed_memory()

    def person(place: tuple[int, int]) -> list[Portrait]:
        def stream(*part: int) -> np.random.Generator:
            """Each part of a person has its own, so that adding one changes no other."""
            return np.random.default_rng([*seeds, *place, *part])

        (group, number), rng, portraits = place, stream(), []
        face, sex = name(groups[group], number + 1), sexes[number % len(sexes)]
        traits, texture = draw_traits(rng, group, len(groups), sex), int(rng.integers(2**32))
        traits |= draw_colouring(stream(2)) if image_format.colour else {}
        traits |= BARE_FOREHEAD if image_format.mask else {}
        mark = Mark.draw(stream(1)) if marks else None
        details: dict[str, object] = {"feature": mark.kind if mark else ""} if marks else {}
        for label in image_format.expressions:
            # The papers took all of a person's photographs at one sitting.
            sitting = (
                Sitting.draw(stream(3, zlib.crc32(label.encode())), label) if image_format.mask else PLAIN
            )
            pixels, points = draw_face(
                sitting.applied_to(traits), "smiling" in label, image_format, texture, mark, sitting
            )
            outline = outline_of(points) if image_format.mask else None
            view = unmasked if outline is None else View.of(inside(outline, image_format), image_format)
            portraits.append(
                Portrait(face, groups[group], sex, label, pixels, points, view, "generated", details=details)
            )
        return portraits

    places = [(group, number) for group in range(len(groups)) for number in range(count)]
    return [portrait for portraits in on_all_cores(person, places, "Drawing faces") for portrait in portraits]
