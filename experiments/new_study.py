"""New study folders."""

import re
import secrets
import shutil
from pathlib import Path

from ..common.errors import FacespaceError, listing
from ..common.launchers import write_launchers
from ..protocols.simulation_parameters import OBSERVER_FILE
from ..protocols.study import Study
from ..protocols.templates import PAPERS, Template, template_named
from ..stimuli.synthetic.generate import generate_set, generate_sets

DEMO_MARK = ".demo"
DEMO_SEED = 1994


def create_study(root: Path, short: bool = False, seed: int | None = None, template: str = PAPERS) -> Study:
    """A study with a template's protocols and generated faces, in a new or empty folder."""
    design = template_named(template)
    if present := [entry.name for entry in root.glob("[!.]*")]:
        raise FacespaceError(f"{root} already holds {listing(present, 4)}. Choose a new or empty folder.")
    try:
        return _fill(root, design, short, seed)
    except KeyboardInterrupt:  # half a study would stand in the way of the next try
        for folder in "protocols", "data", "stimuli":
            shutil.rmtree(root / folder, ignore_errors=True)
        for file in root / "study.yaml", root / OBSERVER_FILE, *root.glob("Open console.*"):
            file.unlink(missing_ok=True)
        raise


def _fill(root: Path, template: Template, short: bool, seed: int | None) -> Study:
    (root / "protocols").mkdir(parents=True)
    (root / "data").mkdir()
    for name, text in template.protocols(short).items():
        (root / "protocols" / f"{name}.yaml").write_text(text, encoding="utf-8")
    (root / OBSERVER_FILE).write_text(template.text_of(OBSERVER_FILE), encoding="utf-8")
    seed = secrets.randbelow(10**6) if seed is None else seed
    settings = template.text_of("study.yaml")
    (root / "study.yaml").write_text(re.sub(r"(?m)^seed: \d+", f"seed: {seed}", settings), encoding="utf-8")
    write_launchers(root)
    study = Study.open(root)
    groups = study.settings.face_groups
    if faces := template.about.faces:
        generate_set(study.stimuli / "faces-masked", groups, seed, faces.per_cell, faces.labels)
    else:
        generate_sets(study.stimuli, groups, seed)
    return study


def demo_study(root: Path, short: bool = False) -> Study:
    """The demo study in this folder, made if need be. A lab's own study is never taken for one."""
    if (root / DEMO_MARK).exists():
        return Study.open(root)
    study = create_study(root, short, DEMO_SEED)
    (root / DEMO_MARK).touch()
    return study
