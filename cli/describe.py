"""The command that describes a study before it has any data."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..common.errors import FacespaceError
from .options import HERE, StudyFolder

if TYPE_CHECKING:
    from ..analysis.report.paper.description import Planned
    from ..experiments.session.prepare import Setup


def describe(
    protocols: Annotated[
        list[str] | None,
        typer.Argument(help="The protocols to describe.", metavar="[PROTOCOL]...", show_default="all"),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(help="The folder to write to.", metavar="DIR", show_default="description")
    ] = None,
    study: StudyFolder = HERE,
) -> None:
    """Write the study's Method, screens and planned tests, as for a preregistration."""
    from ..analysis.report.paper.description import write_description
    from ..experiments.session.prepare import Setup
    from ..protocols.study import Study
    from ..stimuli.study_faces import sharing_face_sets

    opened = Study.open(study)
    names = dict.fromkeys(protocols or opened.protocol_files)
    if not names:
        raise FacespaceError(f"{opened.root / 'protocols'} has no protocol to describe.")
    with sharing_face_sets():
        planned = [_planned(Setup.load(opened, name)) for name in names]
    page = write_description(opened.settings, planned, out or opened.root / "description")
    print(f"The description is {page.resolve()}, and a Word file is beside it.")


def _planned(setup: "Setup") -> "Planned":
    from ..analysis.report.paper.description import Planned
    from ..analysis.report.paper.recorded import Procedure
    from ..experiments.display.storyboard import storyboard, texts_read
    from ..protocols.display import on_this_booth

    protocol, faces, groups, study = setup.protocol, setup.faces, setup.groups, setup.study
    # This computer need not be a booth, and so may know no viewing distance.
    display = on_this_booth(study.settings.display.model_copy(update={"face_degrees": None}), study.root)
    procedure = Procedure(
        setup.name,
        protocol,
        setup.example_plans[0],
        groups,
        setup.design.images,
        faces,
        faces.generated,
        setup.conditions,
    )
    screens = storyboard(setup.example_scripts[0], protocol.within, faces, display)
    return Planned(procedure, setup.summary(), screens, texts_read(setup.example_steps()))
