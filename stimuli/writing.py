"""Aligned faces into a set on disk, with their averages. An old set stays whole until the new one is."""

import re
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, TypeVar, cast

import numpy as np
import pandas as pd
import yaml
from joblib import Parallel, delayed
from PIL import Image
from rich.console import Console
from rich.progress import track

from ..data.tables import write_table
from ..protocols.formats import Format
from .average import average_face
from .framing import eye_distance, finish

T = TypeVar("T")
R = TypeVar("R")


@dataclass(frozen=True, eq=False)
class Portrait:
    """One aligned image. Only dense landmarks have more `points` than the two pupils."""

    face: str
    group: str
    sex: str
    expression: str
    grey: np.ndarray
    points: np.ndarray
    source: str
    average_of: int = 0

    @property
    def dense(self) -> bool:
        return len(self.points) > 2


def on_all_cores(
    job: Callable[[T], R], items: Sequence[T], label: str, prefer: Literal["threads", "processes"] = "threads"
) -> list[R]:
    done = Parallel(-1, prefer=prefer, return_as="generator")(delayed(job)(item) for item in items)
    console = Console(stderr=True)
    shown = track(done, label, len(items), console=console, transient=True, disable=not console.is_terminal)
    return cast(list[R], list(shown))


def averages(portraits: Sequence[Portrait], style: Format) -> tuple[list[Portrait], list[str]]:
    """An average for each group (and sex) and expression, and notes on who could not be in it."""
    cells = defaultdict(list)
    for portrait in portraits if style.averages != "none" else ():
        sex = portrait.sex if style.averages == "by_sex" else ""
        cells[portrait.group, sex, portrait.expression].append(portrait)
    made, notes = [], []
    for (group, sex, expression), members in cells.items():
        face = "-".join(filter(None, (group, sex, "average")))
        counts = [len(member.points) for member in members if member.dense]
        usable = [
            member for member in members if counts and len(member.points) == max(counts, key=counts.count)
        ]
        if len(usable) < 2:
            notes.append(f"No {expression} {face}: it takes two faces with dense landmarks.")
            continue
        points = np.stack([member.points for member in usable])
        grey = np.rint(average_face([member.grey for member in usable], points)).astype(np.uint8)
        made.append(
            replace(
                usable[0], face=face, sex=sex, grey=grey, points=points.mean(axis=0), average_of=len(usable)
            )
        )
    return made, notes


def write_set(folder: Path, portraits: Sequence[Portrait], style: Format) -> None:
    """Write the images, manifest.csv and format.yaml into an empty folder."""
    files = [re.sub(r"[^\w-]", "_", f"{one.face}_{one.expression}") + ".png" for one in portraits]

    def save(index: int) -> None:
        Image.fromarray(finish(portraits[index].grey, style)).save(folder / files[index], compress_level=1)

    on_all_cores(save, range(len(portraits)), "Saving")
    rows = [
        {
            "face": one.face,
            "group": one.group,
            "sex": one.sex,
            "expression": one.expression,
            "file": file,
            "average": int(one.average_of > 0),
            "source": one.source,
            "eye_distance": round(eye_distance(one.points), 2),
        }
        for one, file in zip(portraits, files, strict=True)
    ]
    write_table(pd.DataFrame(rows), folder / "manifest.csv")
    (folder / "format.yaml").write_text(yaml.safe_dump(style.model_dump(), sort_keys=False), encoding="utf-8")


@contextmanager
def replacing(folder: Path) -> Iterator[Path]:
    """An empty folder that takes the place of `folder` if the block ends well."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    work = Path(tempfile.mkdtemp(prefix=".preparing-", dir=folder.parent))
    new, old = work / "new", work / "old"
    try:
        new.mkdir()
        yield new
        if folder.exists():
            folder.rename(old)
        new.rename(folder)
    finally:
        if old.exists() and not folder.exists():
            old.rename(folder)
        shutil.rmtree(work, ignore_errors=True)
