"""Mistakes in YAML are named with their line and mend, and files saved any way read the same."""

import pytest

from facespace.common.errors import FacespaceError
from facespace.common.settings import YamlFile
from facespace.protocols.shipped_protocols import protocol_text, shipped_protocol
from facespace.protocols.study import StudySettings, read_protocol

TEXT = protocol_text("recognition")
STUDY = "title: T\nseed: 1\nface_groups: [A, B]\nobserver_groups: {A: A}\n"


@pytest.fixture
def file(tmp_path):
    return tmp_path / "recognition.yaml"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("retention: 300", "retension: 300", "retension: there is no such setting. Did you mean 'retention'"),
        ("retention: 300", "retention: 300\nretention: 3", r"retention: given again on line \d+. Keep one"),
        (
            "retention: 300",
            "retention: -3",
            "retention: '-3' will not do. It should be greater than or equal to 0",
        ),
        ("retention: 300", "retention: 2,5", "'2,5' is not a number. Write it with a point"),
        ("retention: 300", "retention: nan", "retention: 'nan' will not do"),
        ("faces_per_cell: 60", "faces_per_cell: 7", "Use an even number"),
        ("retention: 300", "retention:", "retention: this setting is blank"),
        ("pace: fixed", "pace: own", "'fixed' or 'self'"),
        ("task: recognition", "task: recogniton", "Did you mean 'recognition'"),
        ("sexes: [female, male]", "sexes: male", "should be a list"),
        ("sexes: [female, male]", "sexes: [male, Male]", "'Male' is listed twice"),
        ("  rest:", "  rset:", "texts.rset: there is no such setting. Did you mean 'rest'"),
        ("  rest:", "\trest:", "not valid YAML"),
    ],
)
def test_a_mistake_is_named_with_its_line(file, old, new, message):
    file.write_text(TEXT.replace(old, new))
    with pytest.raises(FacespaceError, match=message) as caught:
        read_protocol(YamlFile(file))
    assert str(caught.value).startswith(f"{file}, line {TEXT[: TEXT.index(old)].count(chr(10)) + 1}")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_saved_forms_read_the_same(file, encoding, newline):
    text = TEXT.replace("guess old", "déjà vu").replace("faces_per_cell: 60", "\n\nfaces_per_cell:   60.0  ")
    file.write_text(text, encoding=encoding, newline=newline)
    protocol, clean = read_protocol(YamlFile(file)), shipped_protocol("recognition")
    assert protocol.labels[2] == "déjà vu"
    assert protocol.model_copy(update={"labels": clean.labels}) == clean


def test_a_translated_placeholder_is_refused(file):
    with pytest.raises(FacespaceError, match=r"wrong: \{nom\} is not filled in here. Write \{name\}"):
        read_protocol(YamlFile(file, protocol_text("naming").replace("No, this is {name}", "Non, {nom}")))


def test_text_stays_text(file):
    file.write_text(
        STUDY + "exclusions: [{participant: 007, reason: no}]\ndisplay: {photodiode: TRUE}\nquality:"
    )
    settings = YamlFile(file).validate(StudySettings)
    assert (settings.exclusions[0].participant, settings.exclusions[0].reason) == ("007", "no")
    assert settings.display.photodiode is True


@pytest.mark.parametrize(
    "text",
    [
        "a: " + "[" * 100_000 + "]" * 100_000,
        "a: &a [*a]",
        "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1},' * 9}]\n" for n in range(1, 12)),
        "#" * 2**21,
    ],
    ids=["deep", "circular", "multiplying", "large"],
)
def test_limits(file, text):
    file.write_text(text)
    with pytest.raises(FacespaceError, match="limit of"):
        YamlFile(file)
