"""When two spellings are one ID. Spreadsheets and typists drop leading zeros, and change case."""

import re
import unicodedata
from functools import lru_cache

from ..common.errors import FacespaceError


def without_zeros(label: str) -> str:
    """What is left of a label that has been through a spreadsheet.

    >>> [without_zeros(label) for label in ("007", "7.0", "0.05", "A01")]
    ['7', '7', '0.05', 'a01']
    """
    return re.sub(r"^0*(\d+?)(?:[.,]0+)?$", r"\1", label).casefold()


@lru_cache(2**16)  # a registry compares each newcomer with everyone
def person(participant: str) -> str:
    """What all spellings of one person's ID have in common. A typist drops zeros after a prefix too.

    >>> person("P007") == person("p7")
    True
    """
    return re.sub(r"\d+", lambda digits: without_zeros(digits[0]), without_zeros(participant))


def valid_id(typed: str) -> str:
    participant = unicodedata.normalize("NFC", typed.strip())
    if not re.fullmatch(r"[^\W_][\w.-]{0,31}", participant):
        raise FacespaceError(
            f"'{typed}' will not do as a participant ID. Use up to 32 letters, digits, '.', '-' and '_', "
            "starting with a letter or a digit."
        )
    return participant
