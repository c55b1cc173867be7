"""Commands that make and check a study."""

import re
from pathlib import Path
from typing import Annotated

import typer

from ..common.errors import FacespaceError
from .analyze import report
from .options import HERE, StudyFolder, Windowed, psychopy_window
from .run import simulate_with_progress

# Found by their folders, since reading them would make --help wait.
TEMPLATES = sorted(folder.name for folder in Path(__file__).parents[1].glob("protocols/shipped/templates/*/"))


def demo(
    folder: Annotated[Path, typer.Argument(help="The folder to make.", metavar="[DIR]")] = Path("demo"),
    try_: Annotated[
        bool, typer.Option("--try", help="Do short versions of the four tasks. Escape, then Q, skips one.")
    ] = False,
    windowed: Windowed = False,
) -> None:
    """Simulate the participants of both papers, and write the report."""
    from ..data.recording.registry import Registry
    from ..experiments.new_study import demo_study
    from ..experiments.session.prepare import Setup
    from ..experiments.simulation.sessions import Simulator, sample_sizes
    from ..protocols.shipped_protocols import one_of_each_task

    if try_:
        from ..experiments.session.start import begin

        study = demo_study(folder.resolve().with_name(f"{folder.resolve().name}-try"), short=True)
        group = next(iter(study.settings.observer_groups))
        endings = []
        for name in one_of_each_task():
            endings.append(begin(study, name, None, group, "pilot", psychopy_window(windowed)).ending)
            if endings[-1] == "closed":
                break
        if "end" in endings:
            report([], study, "pilot")
        print(f"To try any task again: facespace console --study {study.root}")
        return
    study = demo_study(folder)
    simulator, earlier = Simulator(study), Registry(study, "simulated")
    samples = []
    for name in study.protocol_files:
        setup = Setup.load(study, name)
        lacking = {
            group: size - len(earlier.slots(name, group)) for group, size in sample_sizes(setup).items()
        }
        samples.append((setup, {group: size for group, size in lacking.items() if size > 0}))
    simulate_with_progress(simulator, samples)
    report([], study, "simulated")


def init(
    folder: Annotated[Path, typer.Argument(help="The folder to make.", metavar="DIR")],
    template: Annotated[
        str, typer.Option(metavar="NAME", help=f"The design to start from: {', '.join(TEMPLATES)}.")
    ] = "papers",
    short: Annotated[bool, typer.Option("--short", help="Make each protocol last under a minute.")] = False,
    seed: Annotated[
        int | None,
        typer.Option(
            min=0,
            metavar="SEED",
            help="The number from which the study's random choices follow.",
            show_default="random",
        ),
    ] = None,
) -> None:
    """Make a study with a working design and generated faces."""
    from ..experiments.new_study import create_study

    study = create_study(folder, short, seed, template)
    print(
        f"Made a study in {study.root}. In that folder, go on with 'facespace check' or 'facespace console'."
    )


def check(
    protocols: Annotated[
        list[str] | None,
        typer.Argument(help="The protocols or visits to check.", metavar="[PROTOCOL]...", show_default="all"),
    ] = None,
    display: Annotated[
        bool, typer.Option("--display", help="Test this computer's screen, keys and mouse.")
    ] = False,
    screen: Annotated[
        str | None,
        typer.Option(
            metavar="WxH",
            help="Check that everything fits a screen of this size, such as 1920x1080.",
            show_default="this computer's",
        ),
    ] = None,
    windowed: Windowed = False,
    study: StudyFolder = HERE,
) -> None:
    """Look for anything that would stop a session, or test this computer."""
    from ..protocols.display import Display, on_this_booth
    from ..protocols.study import Study

    size = None if screen is None else _screen_size(screen)
    if display and size:
        raise FacespaceError("--display tests the screen that is here. Leave out --screen.")
    if display:
        from ..experiments.display.check import check_display

        shared = Study.open(study).settings.display if (study / "study.yaml").exists() else Display()
        verdict = check_display(on_this_booth(shared, study), windowed)
        print(verdict)
        raise typer.Exit(0 if verdict.will_do else 1)
    from ..experiments.readiness import check_study

    found = check_study(Study.open(study), protocols, size, windowed)
    for name, summary in found.summaries.items():
        print(f"{name}: {summary}")
    if found.screen:
        print(f"Checked for {found.screen}.")
    if found.problems:
        raise FacespaceError("\n".join(found.problems))
    print("\n".join(f"Caution: {caution}" for caution in found.cautions) or "All is in order.")


def _screen_size(typed: str) -> tuple[int, int]:
    found = re.fullmatch(r"(\d{3,4})\s*[x×]\s*(\d{3,4})", typed.strip().lower())
    if not found:
        raise FacespaceError(f"--screen takes a size in pixels, such as 1920x1080, and not '{typed}'.")
    return int(found[1]), int(found[2])
