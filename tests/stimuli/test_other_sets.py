"""Tables and templates as other face sets have them."""

import numpy as np
import pytest

from facespace.common.errors import FacespaceError
from facespace.protocols.image_formats import PRESETS
from facespace.stimuli.faceset import FaceSet
from facespace.stimuli.photographs.catalogue import Photographs, catalogue
from facespace.stimuli.photographs.prepare import prepare_set


def test_a_table_may_leave_the_group_to_a_pattern(photograph, tmp_path):
    photograph("a/1.png", 1), photograph("a/2.png", 2)
    (table := tmp_path / "info.csv").write_text("face_id,face_gender\n1,male\n2,male\n")
    with pytest.raises(FacespaceError, match="no column group"):
        prepare_set(tmp_path / "photos", tmp_path / "set", PRESETS["1994"], table)
    prepare_set(tmp_path / "photos", tmp_path / "set", PRESETS["1994"], table, ["{group}/{face}"])
    assert FaceSet.load(tmp_path / "set").faces[["group", "sex"]].to_numpy().tolist() == [["a", "male"]] * 2


@pytest.mark.parametrize("first_two", [[(140, 290), (200, 290)], [(170, 185), (173, 205)]])
def test_a_template_that_starts_elsewhere_than_the_pupils_is_recognised(photograph, tmp_path, first_two):
    rest = [(128, 190), (212, 190), (70, 210), (270, 210), (170, 60), (170, 350), (170, 250)]
    template = photograph("a_m_1.png", 1).with_suffix(".tem")
    np.savetxt(template, first_two + rest, "%d", header="9", comments="")
    with pytest.raises(FacespaceError, match=r"may not be the pupils.* Remove the templates"):
        prepare_set(tmp_path / "photos", tmp_path / "set", PRESETS["1994"], None, ["{group}_{sex}_{face}"])


@pytest.mark.parametrize(
    ("rows", "labels"),
    [
        (["N,Front,1", "N,left,1", "smile,left,1"], ["neutral", "left", "smiling-left"]),
        (["N,front,1", "N,front,2", "smile,,2"], ["day1", "day2", "smiling-day2"]),
        (["N,left,1", "smile,left,2"], ["neutral", "smiling"]),  # expressions tell these apart
    ],
)
def test_a_label_names_what_tells_a_persons_photographs_apart(tmp_path, rows, labels):
    for number in range(len(rows)):
        (tmp_path / f"{number}.png").touch()
    lines = [f"{number}.png,x,A,{row}\n" for number, row in enumerate(rows)]
    (table := tmp_path / "who.csv").write_text("file,face,group,expression,View,Day\n" + "".join(lines))
    assert (
        catalogue(Photographs(tmp_path), table, [], [])[0].sort_values("file")["expression"].tolist()
        == labels
    )
