import os
import sys

import pytest

from facespace.common import forks
from facespace.common.errors import FacespaceError
from facespace.common.forks import side_by_side

FORKS = sys.platform == "linux"


@pytest.fixture(autouse=True)
def _two_cores(drawn, monkeypatch):
    monkeypatch.setattr(forks, "free_cores", lambda: 1 + FORKS)


def test_results_come_in_order_and_the_last_is_made_here():
    done = side_by_side([lambda number=number: (number, os.getpid(), b"x" * 10**6) for number in range(3)])
    assert [each[0] for each in done] == [0, 1, 2] and done[2][1] == os.getpid()
    assert len({each[1] for each in done}) == (3 if FORKS else 1)


def test_a_copys_error_and_its_words_arrive(capsys):
    def fails():
        print("a warning", file=sys.stderr)
        raise FacespaceError("Mend this.")

    with pytest.raises(FacespaceError, match="Mend this"):
        side_by_side([fails, int])
    assert capsys.readouterr().err == "a warning\n"


def test_a_copy_that_dies_is_an_error():
    here = os.getpid()

    def dies():
        if os.getpid() != here:
            os._exit(9)
        raise FacespaceError("With no copies, the work stopped here.")

    with pytest.raises(FacespaceError, match="stopped"):
        side_by_side([dies, int])


def test_what_is_inherited_comes_back_as_the_original():
    inherited, other = [1, 2], [3, 4]
    (first, second), _ = side_by_side([lambda: (inherited, other), int], [inherited])
    assert first is inherited and second == other and (second is not other) == FORKS
