"""`facespace stimuli`: face sets."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..common.errors import FacespaceError
from .options import HERE, StudyFolder

if TYPE_CHECKING:
    from ..protocols.study import Study

app = typer.Typer(help="Make face sets, and look them over.", no_args_is_help=True)


class Mask(StrEnum):
    OUTLINE = "outline"
    OVAL = "oval"
    HEAD = "head"


Replace = Annotated[
    bool, typer.Option("--replace", help="Replace even a set that sessions have used. The old one is kept.")
]


@app.command()
def generate(
    per_group: Annotated[
        int | None,
        typer.Option(
            min=2,
            max=999,
            metavar="N",
            help="How many faces each group has in faces-1994, or in the set that --name gives.",
            show_default="160, or for a masked set 48 or as many as it has",
        ),
    ] = None,
    spare: Annotated[
        int,
        typer.Option(
            min=0, max=200, metavar="N", help="How many faces to add to the 21 of each group in faces-2004."
        ),
    ] = 0,
    name: Annotated[
        str | None,
        typer.Option(help="Draw only a set of masked faces, and give it this name.", metavar="NAME"),
    ] = None,
    label: Annotated[
        list[str] | None,
        typer.Option(
            help="With --name, add a photograph of each person under this label. May be repeated.",
            metavar="LABEL",
        ),
    ] = None,
    grey: Annotated[bool, typer.Option("--grey", help="With --name, draw the faces in grey.")] = False,
    seed: Annotated[
        int | None,
        typer.Option(
            min=0, help="Another seed draws other people.", metavar="SEED", show_default="the study's"
        ),
    ] = None,
    replace: Replace = False,
    study: StudyFolder = HERE,
) -> None:
    """Draw artificial faces for the study's groups: the papers' sets, and any masked set drawn before."""
    from ..protocols.study import Study
    from ..stimuli.replacing import refuse_to_replace
    from ..stimuli.synthetic.generate import SETS
    from ..stimuli.synthetic.study_sets import draw_masked_set, draw_papers_sets, sets_to_draw

    if name in SETS or (not name and (label or grey)):
        raise FacespaceError(
            "--name, --label and --grey are for a set of masked faces. Give it a name of its own, as in "
            "--name faces-masked."
        )
    opened = Study.open(study)
    names, seed = [name] if name else sets_to_draw(opened), opened.settings.seed if seed is None else seed
    for each in () if replace else names:
        refuse_to_replace(opened, each, with_generated=True)
    if not name:
        draw_papers_sets(opened, seed, per_group, spare, replace)
    for each in names:
        if each not in SETS:
            draw_masked_set(opened, each, seed, per_group if name else None, label or (), grey, replace)
        _review(opened, each)


@app.command()
def prepare(
    photos: Annotated[
        Path, typer.Argument(help="The folder of photographs. Its subfolders are read too.", metavar="PHOTOS")
    ],
    format_name: Annotated[
        str,
        typer.Option(
            "--format",
            help="What to make: masked (for new studies), 1994, 2004, or a YAML file of settings.",
            metavar="FORMAT",
        ),
    ] = "1994",
    table: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="A table of who is who, with the columns group, sex, and face or file."
        ),
    ] = None,
    pattern: Annotated[
        list[str] | None,
        typer.Option(
            help="Read who is who from the files' names, as in '{group}/{sex:1}{number}'. May be repeated.",
            metavar="PATTERN",
        ),
    ] = None,
    eyes: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="A table of the pupils, with the columns file, left_x, left_y, right_x and right_y.",
        ),
    ] = None,
    name: Annotated[
        str | None, typer.Option(help="The set's name.", metavar="NAME", show_default="faces-FORMAT")
    ] = None,
    average_of: Annotated[
        int | None,
        typer.Option(
            min=2,
            metavar="N",
            help="The most faces to blend into a group's average face.",
            show_default="the format's",
        ),
    ] = None,
    mask: Annotated[
        Mask | None,
        typer.Option(
            metavar="outline|oval|head",
            help="Where a masked image is cut: at the face's outline, an inner oval, or the whole head.",
            show_default="the format's",
        ),
    ] = None,
    grey: Annotated[bool, typer.Option("--grey", help="Make a masked set grey.")] = False,
    equate: Annotated[
        bool,
        typer.Option("--equate", help="Give all faces one mean brightness, and all groups one contrast."),
    ] = False,
    credit: Annotated[
        str, typer.Option(metavar="TEXT", help="The source of the photographs, for the Method text.")
    ] = "",
    skip_bad: Annotated[
        bool, typer.Option("--skip-bad", help="Leave out photographs that cannot be used, and go on.")
    ] = False,
    replace: Replace = False,
    study: StudyFolder = HERE,
) -> None:
    """Turn photographs into a face set, on this computer. The photographs are not changed."""
    from ..protocols.image_formats import EQUATED, read_format, with_options
    from ..protocols.study import Study
    from ..stimuli.photographs.prepare import prepare_set
    from ..stimuli.replacing import refuse_to_replace, set_folder

    opened, settings, name = (
        Study.open(study),
        read_format(format_name),
        name or f"faces-{Path(format_name).stem}",
    )
    changes = {"average_of": average_of or settings.average_of, "colour": settings.colour and not grey}
    changes |= {"mask": mask.value if mask else settings.mask} | (EQUATED if equate else {})
    settings = with_options(settings, changes)
    if not replace:
        refuse_to_replace(opened, name)
    folder, groups = set_folder(opened, name), opened.settings.face_groups
    patterns = pattern or ()
    for note in prepare_set(
        photos, folder, settings, table, patterns, eyes, groups, skip_bad, replace, credit
    ):
        typer.echo(note)
    _review(opened, name)


@app.command()
def review(
    name: Annotated[
        str, typer.Argument(help="The name of the set, which is its folder in stimuli/.", metavar="NAME")
    ],
    study: StudyFolder = HERE,
) -> None:
    """Write a page that shows every image of a face set, and compares its groups."""
    from ..protocols.study import Study

    _review(Study.open(study), name)


def _review(study: "Study", name: str) -> None:
    from ..analysis.report.stimulus_review import write_review
    from ..stimuli.study_faces import KEPT_GREY, load_face_set

    faces = load_face_set(study, name)
    page, cautions = write_review(faces)
    counts = faces.faces.query("~average").groupby("group").size()
    typer.echo(f"{name}: people in each group: {', '.join(f'{group} {n}' for group, n in counts.items())}.")
    if (photographs := faces.manifest.query("~average")["expression"].value_counts()).size > 1:
        typer.echo(f"Photographs by label: {', '.join(f'{label} {n}' for label, n in photographs.items())}.")
    for caution in cautions + [KEPT_GREY.format(name=name)] * faces.kept_grey:
        typer.echo(caution)
    if absent := [group for group in study.settings.face_groups if group not in counts]:
        typer.echo(
            f"study.yaml asks for {', '.join(absent)}, which this set lacks. "
            "Choose the set's groups on the console's Design page, or change face_groups and observer_groups "
            "in that file."
        )
    typer.echo(f"Look it over in {page}")
