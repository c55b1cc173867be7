"""A drafted map needs few changes, guesses no direction, and shows nobody's identity."""

import json
import re

import pandas as pd
import pytest
from other_programs import ITEMS, TRIALS, as_csv, confirm, draft, eprime_log, expected, found, qualtrics

from facespace.analysis import analyze
from facespace.analysis.screening.load import load_batch
from support import facespace

WHITE = "observer_group: {value: white}"
OLD_FIRST = "scale: {min: 1, max: 6, reversed: false}"


def write(folder, name, content):
    (folder / name).write_text(content, encoding="utf-8")
    return [name]


def test_jin(reference, tmp_path):
    text = confirm(
        tmp_path,
        [reference / "matching/jin_composite.csv"],
        "face_group: [CuedHalf, Congruency, Alignment]",
        "same: {column: SameDifferent, values: {D: 0, S: 1}}",
        "response: {column: thisResponse, values: {D: different, S: same}}",
    )
    assert "task: matching" in text
    cells = analyze(tmp_path / "imported").tables["matching_means"].set_index("face_group")["d_prime"]
    assert (cells["T C A"], cells["B I M"]) == pytest.approx((2.272391, 0.470817), abs=1e-6)


def test_a_table_of_choices(tmp_path):
    rows = [f"{n // 6},t{n % 6}.png,f{n % 6}.png,{'fj'[n % 2]},{int(n % 6 > 0)}" for n in range(12)]
    files = write(
        tmp_path, "afc.csv", "\n".join(["subject,target_image,foil_1,key.keys,key.corr", *rows, ""])
    )
    assert "task: choice" in confirm(tmp_path, files, "alternatives: {value: 4}")
    people = analyze(tmp_path / "imported").tables["choice_by_observer"]
    assert people[["alternatives", "trials", "correct"]].to_numpy().tolist() == [[4, 6, 5]] * 2


def test_builder(reference, tmp_path):
    files = sorted((reference / "psychopy-builder").glob("*shortexp.csv"))
    assert "from PsychoPy" in confirm(tmp_path, files)
    ratings = load_batch([tmp_path / "imported"], None).dataset().task("rating")
    assert ratings["question"].nunique() == 5 and ratings["participant"].nunique() == 3
    cleaned = pd.read_csv(files[1].with_stem(f"{files[1].stem}_cleaned"))
    for question, rows in ratings[ratings["participant"] == files[1].stem].groupby("question"):
        assert [f"images/{face}.tiff" for face in rows["face"]] == list(cleaned["face_images"])
        assert list(rows["response"]) == pytest.approx(
            list(cleaned[f"{question}_slider.response"]), nan_ok=True
        )


def test_qualtrics(tmp_path):
    rows = qualtrics()
    files = write(tmp_path, "survey.csv", as_csv([*rows, [5, 0, 1, 2, *[""] * 15]]))
    file = draft(tmp_path, *files)
    text, items = file.read_text(), tmp_path / "survey-map-items.csv"
    assert "from Qualtrics" in text and "keep: {Finished: [1]}" in text
    assert items.read_text() == as_csv([ITEMS[0], *([*row[:2], "", "", ""] for row in ITEMS[1:])])
    items.write_text(as_csv(ITEMS))
    for guess, answer in (
        ("false\n", "true\n"),
        ("value: FILL_IN", "value: white"),
        ("FILL_IN, 2: FILL_IN", "old, 2: new"),
    ):
        text = text.replace(guess, answer)
    file.write_text(text)
    facespace("import", *files, "--map", file, cwd=tmp_path)
    assert found(tmp_path / "imported") == expected()


def jspsych(person, own):
    def trial(kind, **values):
        return {"trial_type": f"{kind}-keyboard-response", "subject_id": person, "rt": 812} | values

    rows = [trial("html", stimulus="<p>Hello, you</p>", response=" ")]
    for phase in "study", "practice_test", "test":
        for row in own.itertuples():
            about = {"phase": phase, "race": row.face_group, "old": bool(row.studied)}
            response = None if phase == "study" else str(row.response)
            rows.append(
                trial("image", stimulus=f"img/{row.face_group}/{row.face[1]}.png", response=response, **about)
            )
    return json.dumps([row | {"trial_index": index} for index, row in enumerate(rows)])


def test_jspsych_files_and_the_same_inside_a_survey(tmp_path):
    sessions = {person: jspsych(person, own) for person, own in TRIALS.groupby("participant")}
    survey = as_csv([["Finished", "data"], *([1, session] for session in sessions.values())])
    for number, files in enumerate(
        [{f"{p}.json": session for p, session in sessions.items()}, {"s.csv": survey}]
    ):
        (folder := tmp_path / str(number)).mkdir()
        confirm(folder, [write(folder, *file)[0] for file in files.items()], WHITE, OLD_FIRST)
        assert found(folder / "imported") == expected()
        first = pd.read_csv(min((folder / "imported").iterdir())).iloc[0]
        assert (first["face"], first["rt"]) == ("white/1", 0.812)


def test_eprime(tmp_path):
    files = [write(tmp_path, f"{p}.txt", eprime_log(own))[0] for p, own in TRIALS.groupby("participant")]
    assert "from E-Prime" in confirm(tmp_path, files, WHITE, OLD_FIRST)
    assert found(tmp_path / "imported") == expected()


def test_lists_in_cells(tmp_path):
    rows = TRIALS.groupby("participant").agg(lambda cells: ",".join(map(str, cells))).reset_index()
    confirm(tmp_path, write(tmp_path, "s.csv", as_csv(rows)), WHITE, OLD_FIRST)
    assert found(tmp_path / "imported") == expected()


def test_a_file_with_no_header_has_its_columns_shown(tmp_path):
    text = draft(
        tmp_path, *write(tmp_path, "s.txt", TRIALS.to_csv(sep=" ", header=False, index=False))
    ).read_text()
    assert "column_3 holds black, white" in text and "participant: FILL_IN" in text


@pytest.mark.parametrize(
    "points", [[1, 2, 3, 4, 5, 6], [1, 1, 1, 0, 0, 0], [*"fffjjj"], [3, 2, 1, -1, -2, -3]]
)
def test_no_direction_is_guessed_and_nothing_is_imported_unconfirmed(tmp_path, points):
    trials = TRIALS.assign(
        response=[points[response - 1] for response in TRIALS["response"]], observer_group="white"
    )
    file = draft(tmp_path, *write(tmp_path, "s.csv", as_csv(trials)))
    text = file.read_text()
    only_confirmed, only_filled_in = text.replace("d: false", "d: true"), text.replace("FILL_IN", "1")
    for edited, message in (
        (only_confirmed, r"(reversed|values\.\w): put the answer"),
        (only_filled_in, "is a draft"),
    ):
        file.write_text(edited)
        assert re.search(
            message, facespace("import", "s.csv", "--map", file, cwd=tmp_path, check=False).stderr
        )
        assert not (tmp_path / "imported").exists()


def test_a_draft_names_identifying_columns_but_shows_and_copies_none(tmp_path):
    secrets = {
        "PROLIFIC_PID": [f"{n}a" * 12 for n in range(4)],
        "IPAddress": [f"192.0.2.{n}" for n in range(4)],
        "Q99": [f"p{n}@example.org" for n in range(4)],
        "comment": ["I am Someone", "Me too", "", ""],
    }
    columns = {
        name: [values[person - 1] for person in TRIALS["participant"]] for name, values in secrets.items()
    }
    files = write(tmp_path, "s.csv", as_csv(TRIALS.drop(columns="participant").assign(**columns)))
    text = confirm(tmp_path, files, WHITE, OLD_FIRST)
    assert "could identify someone, and are not copied: IPAddress, Q99" in text
    written = text + (tmp_path / "imported/s.csv").read_text()
    assert not any(value in written for values in secrets.values() for value in values if value)
    assert found(tmp_path / "imported") == expected()


def test_a_second_draft_leaves_the_first_alone(tmp_path):
    (file := draft(tmp_path, *write(tmp_path, "s.csv", as_csv(TRIALS)))).write_text("mine")
    assert "s-map-2.yaml" in facespace("import", "s.csv", cwd=tmp_path).stdout and file.read_text() == "mine"
