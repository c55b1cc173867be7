"""Text in any script, of any length, in a font from anywhere."""

import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support_runner import Sitter, register, run

from facespace.common.errors import FacespaceError
from facespace.experiments.display.layout import Layout
from facespace.experiments.display.text_panels import Box, Painter
from facespace.experiments.display.typeface import DEFAULT_FONT
from facespace.experiments.steps import View
from support import edit


def ink(text, font=None, style="text"):
    picture, _, _ = Painter(font).paint((Box(0, 0, 600, 200, text, 40, style),))
    return np.asarray(picture)[..., 0] < 70


def blots(text):
    """The height of each run of inked columns, from the left."""
    inked = ink(text)
    edges = np.flatnonzero(np.diff(inked.any(axis=0))).reshape(-1, 2) + 1
    return [int(inked[:, start:end].any(axis=1).sum()) for start, end in edges]


def test_hebrew_runs_from_the_right_and_ends_with_its_full_stop_on_the_left():
    stop, yod, lamed = blots("ל י .")  # a tall letter, a short one, and a dot
    assert stop < yod < lamed
    assert blots("I ל י ל י .")[0] == stop  # even when it opens with a Latin letter


def test_arabic_letters_join():
    assert len(blots("سلم")) == 1 and len(blots("س ل م")) == 3
    assert (ink("سلم") == ink("\ufeb3\ufee0\ufee2")).all()  # Unicode's initial, medial and final forms


def test_paragraphs_start_at_the_side_that_their_script_does():
    hebrew, latin = (
        np.flatnonzero(ink(f"{w}\n{w}\n{w}", style="prose").any(axis=0)) for w in ("שלום", "peace")
    )
    assert hebrew.min() > 450 and latin.max() < 150


def test_marks_that_only_steer_direction_and_joining_need_no_glyph():
    assert ink("\u2067שלום\u2069\u061c").any()


def test_a_font_is_found_by_its_name_or_by_a_path_of_any_length(tmp_path):
    folder = tmp_path / ("Schriften für alle " * 4).strip()
    folder.mkdir()
    serif = shutil.copy(DEFAULT_FONT.with_name("DejaVuSerif.ttf"), folder)
    assert (ink("Faces", str(serif)) == ink("Faces", "DejaVu Serif")).all()
    assert (ink("Faces", str(serif)) != ink("Faces")).any()
    assert ink("Faces", str(DEFAULT_FONT.with_name("DejaVuSans-Bold.ttf"))).sum() > 1.3 * ink("Faces").sum()
    assert len(blots("ל י")) == 2 and ink("ל י", str(serif)).sum() == pytest.approx(
        ink("ל י").sum(), rel=0.05
    )


def test_a_font_that_was_installed_a_moment_ago_is_found(monkeypatch):
    monkeypatch.setattr("matplotlib.font_manager.fontManager.ttflist", [])
    assert (ink("Faces", "DejaVu Sans Mono") != ink("Faces")).any()


@pytest.mark.parametrize(
    ("font", "words"),
    [
        ("No Such Font", "not on this computer"),
        ("x" * 5000, "not on this computer"),
        (__file__, "is not a font"),
    ],
    ids=["name", "long", "file"],
)
def test_a_wrong_font_is_refused(font, words):
    with pytest.raises(FacespaceError, match=words):
        Painter(font)


WORDS = st.sampled_from(["I ", "consent ", "Einverständnis ", "שלום ", "😀", "x" * 90, "\n", "\n\n", "  "])


@given(
    st.lists(st.tuples(WORDS, st.integers(1, 60)), max_size=20), st.sampled_from([(1280, 720), (2560, 1600)])
)
def test_pages_hold_every_letter_in_order_and_each_fits(runs, screen):
    text, layout = "".join(word * times for word, times in runs), Layout(screen, (0, 0), (), Painter())
    pages = layout.pages(text)
    assert "".join("".join(pages).split()) == "".join(text.split())
    assert len(pages) == 1 or all(page.strip() for page in pages)
    for page in pages:
        assert layout.pages(page) == [page]
        assert layout.painter.fit(layout.scene(View(page)).panels[0][0])[0] >= 21


def test_a_long_consent_is_agreed_to_only_on_its_last_page_and_can_be_read_again(study):
    text = " ".join(f"word{number}" for number in range(400))
    consent = {"text": text, "agree": "yes", "decline": "no", "declined": "Goodbye"}
    edit(study / "protocols/recognition.yaml", consent=consent, retention_text=text)
    keys = iter(["2", "backspace", "space", "2", "backspace", *["space"] * 5, "1"])
    sitter = Sitter(lambda sitter, cue: next(keys, None) if cue else None)
    sitter.pages = Layout((1280, 720), (0, 0), (), Painter()).pages
    assert run(register(study, "recognition"), sitter) == "end"
    first, second, *others = pages = sitter.pages(text)
    views = [view for _, view in sitter.views if view.text in pages]
    assert " ".join(pages) == text
    consenting, resting = views[: len(pages) + 2], views[len(pages) + 2 :]
    assert [view.text for view in consenting] == [first, second, first, second, *others]
    assert [bool(view.asks) for view in consenting] == [False] * (len(pages) + 1) + [True]
    assert views[1].footer == f"Press the space bar to go on.  (2/{len(pages)})"
    assert list(dict.fromkeys(view.text for view in resting)) == pages
