import re

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from facespace.common.errors import FacespaceError
from facespace.common.settings_editing import change_settings, with_value
from facespace.protocols.shipped_protocols import SHIPPED, protocol_text
from facespace.protocols.study import Study, StudySettings
from facespace.protocols.tasks.recognition import RecognitionProtocol

TEXTS = [protocol_text("naming"), protocol_text("typicality"), (SHIPPED / "study.yaml").read_text("utf-8")]
WORDS = st.text(" \n#:-[]{}'\"|&*éא字a07", max_size=12).map(str.strip)
VALUES = (
    st.none()
    | st.integers()
    | WORDS
    | st.lists(WORDS, max_size=3)
    | st.dictionaries(WORDS, WORDS, max_size=3)
)


@settings(max_examples=100)
@given(st.sampled_from(TEXTS), VALUES, st.data())
def test_one_setting_changes_and_the_rest_stay(text, value, data):
    before = yaml.load(text, yaml.CSafeLoader)
    key = data.draw(st.sampled_from([*before, "new"]))
    changed = with_value(text, key, value)
    assert yaml.load(changed, yaml.CSafeLoader) == before | {key: value}
    assert all(comment in changed for comment in re.findall(r"(?m)^(?:\w.*?)?(#.*)", text))


@pytest.mark.parametrize(
    ("encoding", "ending"), [("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("cp1252", "\n")]
)
def test_a_file_from_any_editor_keeps_its_words(tmp_path, encoding, ending):
    text = "title: Étude  # café\nseed: 007\nface_groups:\n- A\n- B\n# who\nobserver_groups:\n  A: A"
    (file := tmp_path / "study.yaml").write_bytes(text.replace("\n", ending).encode(encoding))
    change_settings(file, StudySettings, {"face_groups": ["A", "no"]})
    assert file.read_text("utf-8") == text.replace("\n- A\n- B", " [A, 'no']") + "\n"
    assert Study.open(tmp_path).settings.face_groups == ("A", "no")


@pytest.mark.parametrize(
    ("typed", "message"), [({"seed": "-1"}, "seed"), ({"face_groups": ["B", "A"]}, "text editor")]
)
def test_a_change_that_would_spoil_the_file_is_not_made(tmp_path, typed, message):
    text = "title: T\nseed: 1\nface_groups: [&own A, B]\nobserver_groups: {A: *own}\n"
    (file := tmp_path / "study.yaml").write_text(text)
    with pytest.raises(FacespaceError, match=message):
        change_settings(file, StudySettings, typed)
    assert file.read_text() == text and list(tmp_path.iterdir()) == [file]


COMMENTED = """\
task: recognition
within:  # a
  # b
  view:  # c
    upright: {}  # d

    # e
    inverted:
      rotation: 180  # f
      question: |  # g
        Seen?
        # a line of the question
faces:
  - one  # h
  - two  # i
"""


def test_comments_inside_a_block_follow_what_they_are_about(tmp_path):
    turned = {"rotation": 90, "question": "Seen?\n# a line of the question\n"}
    changed = with_value(COMMENTED, "within", {"pose": {"upright": {}, "on": turned}})
    assert changed == COMMENTED.replace("view", "pose").replace("inverted", "'on'").replace("180", "90")
    assert with_value(COMMENTED, "faces", ["two", "3"]).endswith("faces:\n  - two  # i\n  - '3'\n")

    shipped = protocol_text("recognition")
    (file := tmp_path / "p.yaml").write_text(shipped + "within:\n  view:  # c\n    a: {}  # d\n    b: {}\n")
    change_settings(file, RecognitionProtocol, {"within": {}, "between": {"view": {"b": {}, "a": {}}}})
    assert file.read_text() == shipped + "within: {}\nbetween:\n  view:  # c\n    b: {}\n    a: {}  # d\n"


@settings(max_examples=100)
@given(
    st.dictionaries(st.sampled_from(["view", "upright", "inverted"]) | WORDS, VALUES, max_size=3), st.data()
)
def test_a_block_with_comments_takes_any_value(inner, data):
    key, value = data.draw(st.sampled_from([("within", {"view": inner}), ("faces", [*inner.values()])]))
    before = yaml.load(COMMENTED, yaml.CSafeLoader)
    assert yaml.load(with_value(COMMENTED, key, value), yaml.CSafeLoader) == before | {key: value}
