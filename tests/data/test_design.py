"""What counts as a change of design, and what does not."""

import pytest
from support_runner import small_study

from facespace.data.recording.design import Design
from facespace.data.recording.session import ShownImage
from facespace.experiments.session.prepare import Setup
from facespace.protocols.design import Presentation, design_settings
from facespace.protocols.shipped_protocols import shipped_protocol
from facespace.protocols.study import Study
from facespace.protocols.tasks.recognition import RecognitionProtocol
from support import edit


@pytest.fixture
def study(tmp_path):
    return small_study(tmp_path / "my study")


def design(study, protocol):
    return Setup.load(Study.open(study), protocol).design


@pytest.mark.parametrize(
    ("protocol", "changes", "words"),
    [
        ("recognition", {"study_duration": 1}, "study_duration was 2 and is now 1"),
        ("recognition", {"pace": "self"}, 'pace was "fixed" and is now "self"'),
        ("recognition", {"question": "Old?"}, 'is now "Old?"'),
        ("recognition", {"labels": [*"fedcba"]}, 'labels was ["certain old"'),
        ("recognition", {"sexes": ["female"]}, "sexes was"),
        (
            "typicality",
            {"questions": [{"id": "typicality", "text": "?", "labels": [*"abcd"]}]},
            "questions.1.text",
        ),
        ("naming", {"test": {"cycles": 2, "instructions": "Go."}}, "test.cycles was 1 and is now 2"),
        ("recognition", {"study_instructions": "Look.", "study_breaks": 3, "break_every": 2}, None),
        ("recognition", {"practice": {"trials": 2, "before": "A", "after": "B"}, "debrief": "Why"}, None),
        ("naming", {"names": [*"ABCD"], "right": "Yes", "test": {"cycles": 1, "instructions": "Go."}}, None),
    ],
)
def test_settings(study, protocol, changes, words):
    before = design(study, protocol)
    edit(study / "protocols" / f"{protocol}.yaml", **changes)
    after = design(study, protocol)
    assert (before.fingerprint == after.fingerprint) == (words is None)
    assert words in " ".join(before.changes_to(after)) if words else not before.changes_to(after)


def test_a_new_setting_is_design_unless_it_is_marked_or_at_its_default():
    class Later(RecognitionProtocol):
        mask: str = "none"
        greeting: Presentation[str] = "Hello"

    old = shipped_protocol("recognition")

    def later(**changes):
        return design_settings(Later.model_validate(old.model_dump() | changes))

    assert later() == later(greeting="Hi") == design_settings(old)
    assert later(mask="noise") == design_settings(old) | {"mask": "noise"}


def test_the_fingerprint_is_the_same_in_every_release():
    """The value is the start of `sha256sum` of: [{"blank": 0.5}, [["f", "neutral", "A", "00"]], 7]"""
    assert (
        Design({"blank": 0.5}, frozenset([ShownImage("f", "neutral", "A", "00")]), 7).fingerprint
        == "da6c7a416872b"
    )


def test_only_the_images_that_are_shown_are_design(study):
    before = design(study, "recognition")
    shown = {image.face for image in before.images}
    files = {file.name.partition("_")[0]: file for file in study.glob("stimuli/faces-1994/*.png")}
    for face, changed in (min(files.keys() - shown), False), (min(shown), True):
        files[face].write_bytes(files[face].read_bytes() + b" ")
        assert (
            before.changes_to(design(study, "recognition"))
            == [f"these faces have other images: {face}"] * changed
        )
