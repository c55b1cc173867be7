"""A small colour study for the tasks choice and matching."""

import shutil

from facespace.protocols.shipped_protocols import SHIPPED
from facespace.protocols.templates import template_named
from facespace.stimuli.synthetic.generate import generate_set
from support import edit

NO_FACTORS = {"within": {}, "blocked": []}


def make_study(root):
    """The two templates' short protocols, with four faces in each cell."""
    (root / "protocols").mkdir(parents=True)
    shutil.copy(SHIPPED / "study.yaml", root)
    for task in "choice", "matching":
        text = template_named(task).protocols(short=True)[task]
        (root / f"protocols/{task}.yaml").write_text(text, encoding="utf-8")
    generate_set(root / "stimuli/faces-masked", ("A", "B"), 3, 4, ("neutral", "day2"))
    return root


def change(study, task, **settings):
    edit(study / f"protocols/{task}.yaml", **settings)


def give_list(study, task, text, **settings):
    (study / "list.csv").write_text(text, encoding="utf-8")
    change(study, task, **{"trial_list": "list.csv", "faces_per_cell": None} | NO_FACTORS | settings)
