"""What a map can say: which rows, what shape, which scale, and whose ID."""

import json

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from other_programs import ITEMS, MAP, TRIALS, as_csv, expected, found, import_, qualtrics, refusal

from facespace.analysis.screening.load import load_batch
from facespace.data.importing.cells import items

DATA = {"data.csv": as_csv(TRIALS)}
WIDE = r"""task: recognition
wide: {answer: '(\d+)_test'}
join: {items.csv: [item, List]}
columns:
  participant: participant
  face: face
  face_group: face_group
  studied: studied
  response: {column: answer, values: {1: old, 2: new}}
"""


def imported(folder, name="data"):
    return pd.read_csv(folder / f"imported/{name}.csv", dtype=str, keep_default_na=False)


def test_a_keep_value_that_matches_no_row_stops_the_import(tmp_path):
    said = refusal(tmp_path, DATA, MAP + "keep: {face_group: [white, blak]}")
    assert "'blak' matches no row of face_group" in said and "Did you mean 'black'?" in said
    assert "64 trials" in import_(tmp_path, DATA, MAP + "keep: {face_group: [white, black]}").stdout
    assert found(tmp_path / "imported") == expected()


def test_a_keep_value_need_be_in_only_one_file_or_cost_no_rows(tmp_path):
    files = {"a.csv": as_csv(TRIALS[:32]), "b.csv": as_csv(TRIALS[32:])}
    import_(tmp_path, files, MAP + "keep: {participant: [1, 4], face_group: [white, black, asian]}")
    assert found(tmp_path / "imported") == expected(TRIALS[TRIALS["participant"].isin([1, 4])])


def test_every_row_is_accounted_for(tmp_path):
    trials = TRIALS.assign(note=["", "", "", *["x"] * 61])
    said = import_(
        tmp_path, {"data.csv": as_csv(trials) + "4,b9"}, MAP + "keep: {face_group: white}\nneed: note"
    )
    assert said.stdout.replace("\\", "/").splitlines() == [
        "data.csv: 65 rows read. 29 trials of 4 participants in imported/data.csv",
        "  1 row left out: the end of the file is half written.",
        "  32 rows left out: keep does not list their face_group (black).",
        "  3 rows left out: note is blank, and the map needs it.",
    ]


@pytest.mark.parametrize(
    ("points", "scale"),
    [
        ([5, 4, 3, 2, 1, 0], "{min: 0, max: 5, reversed: true}"),
        ([0, 1, 2, 3, 4, 5], "{min: 0, max: 5, reversed: false}"),
        ([3, 2, 1, -1, -2, -3], "{min: -3, max: 3, reversed: true}"),
        ([-3, -2, -1, 1, 2, 3], "{min: -3, max: 3, reversed: false}"),
    ],
)
def test_a_scale_that_is_not_from_one_is_renumbered(tmp_path, points, scale):
    trials = TRIALS.assign(response=[points[response - 1] for response in TRIALS["response"]])
    import_(tmp_path, {"data.csv": as_csv(trials)}, MAP.replace("{min: 1, max: 6}", scale))
    table = imported(tmp_path)[["response", "scale_min", "scale_max"]].astype(int)
    assert table.to_numpy().tolist() == [[response, 1, 6] for response in TRIALS["response"]]


@pytest.mark.parametrize(
    ("scale", "message"),
    [
        ("{min: 0, max: 5}", "line 9, scale: say which end means old"),
        ("{min: -3, max: 3, reversed: true}", "row 2: response '0' is neither old nor new"),
        ("{min: 0, max: 4, reversed: true}", "leaves a middle point"),
        ("{min: 6, max: 1}", "min must be below max"),
    ],
)
def test_a_scale_whose_sides_are_unclear_is_refused(tmp_path, scale, message):
    assert message in refusal(
        tmp_path, {"s.csv": as_csv(TRIALS.assign(response=0))}, MAP.replace("{min: 1, max: 6}", scale)
    )


def test_ratings_keep_their_own_numbers(tmp_path):
    mapping = "task: rating\nscale: {min: -3, max: 3, reversed: true}\n"
    mapping += "columns: {participant: p, face: f, response: r, "
    import_(
        tmp_path,
        {"data.csv": "p;f;r;t\n1;a;2;1,250\n1;b;0;2,500\n"},
        mapping + "rt: t, face_group: f, question: p}",
    )
    assert imported(tmp_path)[["response", "rt"]].to_numpy().tolist() == [["-2", "1.250"], ["0", "2.500"]]


def test_one_short_map_reads_both_lists_of_a_survey(tmp_path):
    said = import_(tmp_path, {"data.csv": as_csv(qualtrics()), "items.csv": as_csv(ITEMS)}, WIDE).stdout
    assert "4 rows read. 64 trials of 4 participants" in said
    assert found(tmp_path / "imported") == expected()


def test_a_survey_with_one_extra_header_and_times_beside_its_answers(tmp_path):
    rows = [
        ["StartDate", "participant", "List", "1_test", "2_test", "2_t_Page Submit", "1_t_Page Submit"],
        ["Start Date", "Your ID", "List", "Seen?", "Seen?", "Timing", "Timing"],
        ["2024", "a", "2", "1", "2", "0.7", "1.5"],
    ]
    mapping = WIDE.replace("_test'", r"_test', time: '(\d+)_t_page submit'") + "  rt: time"
    import_(tmp_path, {"data.csv": as_csv(rows), "items.csv": as_csv(ITEMS)}, mapping)
    assert imported(tmp_path)[["face", "studied", "response", "rt"]].to_numpy().tolist() == [
        ["w1", "1", "old", "1.5"],
        ["w2", "0", "new", "0.7"],
    ]


def test_an_item_that_the_second_table_lacks_is_left_out_only_if_it_has_no_answer(tmp_path):
    rows, lacking = qualtrics(), as_csv(ITEMS[:-1])
    said = refusal(tmp_path, {"data.csv": as_csv(rows), "items.csv": lacking}, WIDE)
    assert "row 5: items.csv has no row for item '16', List '2'" in said
    rows[4][-1] = rows[6][-1] = ""
    said = import_(tmp_path, {"data.csv": as_csv(rows), "items.csv": lacking}, WIDE).stdout
    assert "62 trials" in said and "2 trials left out: they have no answer, and no row in items.csv" in said


@pytest.mark.parametrize(
    ("table", "mapping", "message"),
    [
        ([*ITEMS, [1, 1, "w9", "white", 0]], WIDE, "row 34: item '1', List '1' has an earlier row too"),
        ([[*row, "participant"] for row in ITEMS], WIDE, "items.csv has a column participant too"),
        (ITEMS, WIDE.replace("_test", "_rating"), "no column fits"),
        (ITEMS, WIDE.replace(r"(\d+)_test", r"\d+_(test)"), "columns 1_test, 2_test are one item"),
    ],
)
def test_a_doubtful_second_table_or_pattern_is_refused(tmp_path, table, mapping, message):
    assert message in refusal(
        tmp_path, {"data.csv": as_csv(qualtrics()), "items.csv": as_csv(table)}, mapping
    )


def test_a_second_table_gives_each_face_its_group(tmp_path):
    faces = (
        TRIALS[["face", "face_group"]]
        .map(str.upper)
        .rename(columns=str.title)
        .replace({"WHITE": "white", "BLACK": "black"})
    )
    files = {"data.csv": as_csv(TRIALS.drop(columns="face_group")), "faces.csv": as_csv(faces)}
    import_(tmp_path, files, MAP + "join: {faces.csv: face}")
    assert found(tmp_path / "imported") == expected()


@pytest.mark.parametrize(
    "write",
    [
        lambda some: ",".join(map(str, some)),
        lambda some: "".join(f"{item}; " for item in some),
        json.dumps,
        str,
    ],
)
def test_lists_in_cells(tmp_path, write):
    rows = TRIALS.groupby("participant").agg(lambda cells: write(cells.tolist())).reset_index()
    import_(tmp_path, {"data.csv": as_csv(rows)}, MAP + "keep: {face_group: black}")
    assert as_csv(imported(tmp_path)[TRIALS.columns]) == as_csv(TRIALS[TRIALS["face_group"] == "black"])


PAIRS = """task: similarity
columns: {participant: r, left_face: a, right_face: b, response: s,
  left_group: {value: A}, right_group: {value: A}}
"""


def test_a_decimal_comma_is_no_list_and_lists_must_be_of_one_length(tmp_path):
    said = refusal(tmp_path, {"s.csv": 'r,a,b,s\n1,"x,x,y","y,z,z","6,5"\n'}, PAIRS)
    assert "row 2: the lists differ in length (a has 3, b has 3, s has 2)" in said
    import_(tmp_path, {"one.csv": "r;a;b;s\n1;x;y;3,5\n", "two.csv": "r;a;b;s\nO,B;x,x;y,z;3,5\n"}, PAIRS)
    trials = load_batch([tmp_path / "imported"], None).dataset().task("similarity")
    assert trials[["participant", "response"]].to_numpy().tolist() == [["1", 3.5], ["O,B", 3], ["O,B", 5]]


@given(st.lists(st.text("ab7é./", min_size=1), min_size=2), st.sampled_from([",", "; ", "|"]))
def test_a_list_reads_back_however_it_is_written(some, separator):
    assert items(separator.join(some)) == items(json.dumps(some)) == items(str(some)) == some


def test_json_in_a_cell_gives_columns(tmp_path):
    trials = TRIALS.assign(
        response=[json.dumps({"Q0": response, "Q1": "a, b"}) for response in TRIALS["response"]]
    )
    mapping = MAP.replace("response: response", "response: response.q0") + "unpack: response"
    assert "no column response.q9" in refusal(
        tmp_path, {"data.csv": as_csv(trials)}, mapping.replace("q0", "q9")
    )
    import_(tmp_path, {"data.csv": as_csv(trials)}, mapping)
    assert found(tmp_path / "imported") == expected()


def test_a_session_in_a_cell_gives_rows(tmp_path):
    def cell(own):
        return json.dumps({"trials": [{"text": "x" * 200_000}, *own.to_dict("records")]})

    rows = [["participant", "log"], *([person, cell(own)] for person, own in TRIALS.groupby("participant"))]
    mapping = MAP + "unpack: [log, log.trials]\nneed: log.trials.face"
    for name in "face", "face_group", "studied", "response":
        mapping = mapping.replace(f"{name}: {name}\n", f"{name}: log.trials.{name}\n")
    cut = [*rows[:2], [2, rows[2][1][:32767]]]
    assert "row 3: log is not readable JSON" in refusal(tmp_path, {"data.csv": as_csv(cut)}, mapping)
    assert "4 trials left out" in import_(tmp_path, {"data.csv": as_csv(rows)}, mapping).stdout
    assert found(tmp_path / "imported") == expected()


def test_files_of_one_name_are_told_apart_by_their_folders(tmp_path):
    import_(tmp_path, {f"p{person}/data.csv": as_csv(own) for person, own in TRIALS.groupby("participant")})
    assert found(tmp_path / "imported") == expected() and len(imported(tmp_path, "p2-data")) == 16


def test_codes_replace_ids_in_tables_and_file_names_and_stay_the_same(tmp_path):
    ids = {person: f"{person}f" * 12 for person in range(1, 5)}
    trials = TRIALS.assign(participant=TRIALS["participant"].map(ids), IPAddress="192.0.2.7")
    files = {f"{panel_id}_faces.csv": as_csv(own) for panel_id, own in trials.groupby("participant")}
    for some in dict(list(files.items())[:2]), files:
        import_(tmp_path, some, MAP + "codes: private/codes.csv")
    written = "".join(file.name + file.read_text() for file in (tmp_path / "imported").iterdir())
    assert not any(secret in written for secret in [*ids.values(), "192.0.2.7"])
    assert found(tmp_path / "imported") == expected() and len(list((tmp_path / "imported").iterdir())) == 4
    codes = pd.read_csv(tmp_path / "private/codes.csv").set_index("original_id")["participant"]
    assert list(imported(tmp_path, f"{codes[ids[3]]}_faces")["response"].astype(int)) == list(
        TRIALS["response"][32:48]
    )


def test_a_failed_import_gives_out_no_codes(tmp_path):
    refusal(tmp_path, {"data.csv": as_csv(TRIALS.assign(response=9))}, MAP + "codes: codes.csv")
    assert not (tmp_path / "codes.csv").exists()


def test_keep_takes_a_value_in_any_spelling_and_a_full_stop_is_a_key(tmp_path):
    rows = [["White.", "."], ["ｗｈｉｔｅ", "/"], [" WHITE", ""]]
    table = TRIALS[:3].assign(face_group=[row[0] for row in rows], response=[row[1] for row in rows])
    mapping = MAP.replace(": response", ": {column: response, values: {.: old, /: new}}")
    import_(tmp_path, {"data.csv": as_csv(table)}, mapping + "keep: {face_group: white}")
    assert list(imported(tmp_path)["response"]) == ["old", "new", ""]


def test_someone_who_answered_nothing_still_has_their_list_of_trials(tmp_path):
    import_(tmp_path, {"data.csv": 'r,a,b,s\n1,"x,x","y,z",\n'}, PAIRS)
    assert list(imported(tmp_path)["right_face"]) == ["y", "z"]


def test_choices_that_say_only_whether_they_were_right_may_be_lists_too(tmp_path):
    mapping = "task: choice\ncolumns: {participant: p, face: f, face_group: {value: A}, correct: c}"
    import_(tmp_path, {"data.csv": 'p,f,c\n1,"x,y,z","1,0,1"\n'}, mapping)
    assert imported(tmp_path)[["face", "correct"]].to_numpy().tolist() == [["x", "1"], ["y", "0"], ["z", "1"]]
