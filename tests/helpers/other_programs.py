"""One invented recognition study, as other programs would save it, and its d′ from first principles."""

import csv
import io
import json
import random
import re
from statistics import NormalDist, mean

import pandas as pd
import pytest

from facespace.analysis.screening.load import load_batch
from support import facespace

COLUMNS = ["participant", "face", "face_group", "studied", "response"]
FACES = [(f"{group[0]}{number}", group) for group in ("white", "black") for number in range(1, 9)]
MAP = """task: recognition
columns:
  participant: participant
  observer_group: {value: white}
  face: face
  face_group: face_group
  studied: studied
  response: response
scale: {min: 1, max: 6}
"""


def invent(people=(1, 2, 3, 4), seed=1):
    """Odd people study one half of the faces, and even people the other. 1 is certain old."""
    rng, rows = random.Random(seed), []
    for person in people:
        for place, (face, group) in enumerate(FACES):
            studied = (place + person + 1) % 2
            centre = 3.5 + (-1 if studied else 1) * (1.3 if group == "white" else 0.6)
            rows.append([person, face, group, studied, min(max(round(rng.gauss(centre, 1.3)), 1), 6)])
    return pd.DataFrame(rows, columns=COLUMNS)


TRIALS = invent()


def mean_d_prime(trials, said_old):
    """By face group, with the log-linear correction."""
    counts = trials.assign(said=said_old).groupby(["face_group", "participant", "studied"])["said"]
    z = ((counts.sum() + 0.5) / (counts.size() + 1)).map(NormalDist().inv_cdf).unstack()
    return {
        group: mean(rows[1] - rows[0]) for group, rows in (z.set_axis([0, 1], axis=1)).groupby("face_group")
    }


def expected(trials=TRIALS):
    return pytest.approx(mean_d_prime(trials, trials["response"] <= 3))


def found(path):
    trials = load_batch([path], None).dataset().task("recognition").dropna(subset="said_old")
    return mean_d_prime(
        trials.astype({"face_group": str, "participant": str}), trials["said_old"].astype(float)
    )


def import_(folder, files, mapping=MAP, check=True):
    """Write the files, and import those that the map does not name into `imported`."""
    for name, content in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    (folder / "map.yaml").write_text(mapping, encoding="utf-8")
    data = [name for name in files if name not in mapping]
    return facespace("import", *data, "--map", "map.yaml", cwd=folder, check=check)


def refusal(folder, files, mapping=MAP):
    done = import_(folder, files, mapping, check=False)
    assert done.returncode and not (folder / "imported").exists()
    return done.stderr


def as_csv(rows):
    if isinstance(rows, pd.DataFrame):
        return rows.to_csv(index=False, lineterminator="\n")
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()


def eprime_log(trials):
    """Of one person. Each face group is a block, whose frame follows those of its trials."""

    def frame(level, values):
        lines = [f"Level: {level}", "*** LogFrame Start ***", *(f"{k}: {v}" for k, v in values.items())]
        return ["\t" * (level - 1) + line for line in [*lines, "*** LogFrame End ***"]]

    person = trials["participant"].iloc[0]
    lines = ["*** Header Start ***", "LevelName: Session", f"participant: {person}", "*** Header End ***"]
    for group, block in trials.groupby("face_group", sort=False):
        for trial in block[["face", "studied", "response"]].to_dict("records"):
            lines += frame(3, {"Procedure": "TestProc", **trial})
        lines += frame(2, {"Procedure": "BlockProc", "face_group": group})
    return "\r\n".join([*lines, *frame(1, {"SessionTime": "10:46:22"}), ""])


def qualtrics(trials=TRIALS, **personal):
    """A row for each person, under three header rows. 1 is old and 2 is new."""
    names = ["participant", "Finished", "List", *personal, *(f"{n}_test" for n in range(1, len(FACES) + 1))]
    rows = [names, [name if name[0].isalpha() else "Seen\nbefore?" for name in names]]
    rows.append([json.dumps({"ImportId": name}) for name in names])
    for place, (person, own) in enumerate(trials.groupby("participant")):
        about = [person, 1, 2 - person % 2, *(values[place] for values in personal.values())]
        rows.append([*about, *(1 + (own["response"] > 3))])
    return rows


ITEMS = [["item", "List", "face", "face_group", "studied"]] + [
    [place + 1, list_, face, group, (place + list_ + 1) % 2]
    for list_ in (1, 2)
    for place, (face, group) in enumerate(FACES)
]


def draft(folder, *files):
    said = facespace("import", *files, cwd=folder).stdout
    (file,) = folder.glob("*.yaml")
    assert file.read_text(encoding="utf-8") in said and not (folder / "imported").exists()
    return file


def confirm(folder, files, *lines):
    """Draft a map, put in these lines, confirm it and import. That is five lines at most."""
    file = draft(folder, *files)
    text = file.read_text(encoding="utf-8")
    assert len(lines) < 5
    for line in [*lines, "confirmed: true"]:
        text, changed = re.subn(
            rf"(?m)^( *){line.split(':')[0]}:.*", lambda old, new=line: old[1] + new, text
        )
        text += "" if changed else f"{line}\n"
    file.write_text(text, encoding="utf-8")
    facespace("import", *files, "--map", file, cwd=folder)
    return text
