"""`facespace power`."""

from pathlib import Path
from typing import Annotated

import typer

from .options import HERE, Scheduler, StudyFolder


def _whole_numbers(values: list[str] | None) -> list[int]:
    """An option's values, given one by one or with commas."""
    try:
        return [int(part) for value in values or () for part in value.replace(",", " ").split()]
    except ValueError as error:
        raise typer.BadParameter("give whole numbers with commas between them, such as 20,30,40") from error


def power(
    protocol: Annotated[
        str,
        typer.Argument(
            help="The protocol to plan. It cannot have a trial list, or be a rating with no factors.",
            metavar="PROTOCOL",
        ),
    ],
    test: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            help="The effect to test: own_group_advantage, crossover, group_interaction, a factor, or an "
            "interaction such as 'orientation x face_group'. May be repeated.",
            show_default="the own-group advantage, and each effect that observer.yaml states",
        ),
    ] = None,
    participants: Annotated[
        list[str] | None,
        typer.Option(
            "--participants",
            "--n",
            metavar="N,N",
            help="The numbers of people to try in each observer group.",
            show_default="8 to 48",
        ),
    ] = None,
    faces: Annotated[
        list[str] | None,
        typer.Option(
            metavar="N,N",
            help="The numbers of faces to try, as values of faces_per_cell or faces_per_group.",
            show_default="the protocol's number, half of it and twice it",
        ),
    ] = None,
    effect: Annotated[
        float | None,
        typer.Option(
            metavar="SIZE",
            help="The size of the first test's effect, in the task's unit: d′, points of a scale, or a share "
            "of right answers, such as 0.1.",
            show_default="that of observer.yaml",
        ),
    ] = None,
    pilot: Annotated[
        list[Path] | None,
        typer.Option(help="Take the size of the effect from this file or folder of data.", metavar="PATH"),
    ] = None,
    target: Annotated[
        float, typer.Option(min=0.05, max=1, help="The power that you want.", metavar="POWER")
    ] = 0.8,
    replicates: Annotated[
        int,
        typer.Option(min=10, max=100_000, help="How many studies to simulate for each design.", metavar="N"),
    ] = 1000,
    seed: Annotated[
        int | None,
        typer.Option(min=0, help="The seed of the simulation.", metavar="SEED", show_default="the study's"),
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(help="The folder to write to.", metavar="DIR", show_default="results/power/PROTOCOL"),
    ] = None,
    scheduler: Scheduler = None,
    study: StudyFolder = HERE,
) -> None:
    """Find by simulation how many participants and faces a protocol needs."""
    from ..analysis.report.power import plain_text, write_power
    from ..common.parallel import workers
    from ..experiments.simulation.power import simulate_power
    from ..protocols.study import Study

    opened = Study.open(study)
    sizes, counts = _whole_numbers(participants), _whole_numbers(faces)
    with workers(scheduler):
        result = simulate_power(
            opened, protocol, sizes, counts, effect, pilot or (), replicates, target, seed, test or ()
        )
    file = write_power(result, out or opened.results / "power" / protocol)
    typer.echo(f"{plain_text(result)}\n\nReport: {file}")
