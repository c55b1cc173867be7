"""Which program wrote a table, and which of its columns could identify someone."""

import re

import pandas as pd

from ...formats.headers import fold
from ...text_tables import BY_PLACE

_MARKS = {
    "PsychoPy": r"psychopyversion|.*\.thisn",
    "jsPsych": r"(.*\.)?(trial_index|internal_node_id)",
    "Gorilla": r"participant_private_id",
    "OpenSesame": r"opensesame_version",
    "Inquisit": r"trialcode",
    "lab.js": r"sender_type",
    "E-Prime": r"experimentname",
    "Qualtrics": r"distributionchannel",
}
_PERSONAL_NAME = re.compile(
    r"\b(ip|ipaddress|e ?mail|prolific|worker|workerid|mturk|assignment|sona|panel|student|recipient|phone|"
    r"address|post ?code|zip|latitude|longitude|birth\w*|dob|initials|surname|external|public id|"
    r"survey code)\b|"
    r"\b(first|last|full|participant|subject|user) ?name\b|^name$"
)
_PERSONAL_VALUE = re.compile(
    r"(?<![\w.])(\d{1,3}\.){3}\d{1,3}(?![\w.])"  # an IP address
    r"|([0-9a-f]{0,4}:){5,7}[0-9a-f]{1,4}"
    r"|\w@[\w-]{1,63}\.[A-Za-z]"
    r"|(?<![0-9A-Za-z])([0-9a-f]{24}|A[0-9A-Z]{11,20})(?![0-9A-Za-z])"  # from Prolific or Mechanical Turk
)


def program_of(table: pd.DataFrame) -> str:
    names = [fold(name) for name in table.columns]
    for program, mark in _MARKS.items():
        if any(re.fullmatch(mark, name) for name in names):
            return program
    if all(map(BY_PLACE.fullmatch, names)):
        return "PsyToolkit, or another program that writes no header"
    return table.attrs["program"]


def words(name: str) -> str:
    """A column's name as words in lower case.

    >>> words("RecipientEmail"), words("key_resp_2.rt"), words("IPAddress")
    ('recipient email', 'key resp 2 rt', 'ip address')
    """
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|(?<=[^\W\d])(?=\d)", " ", name)
    return " ".join(re.findall(r"[^\W_]+", spaced.casefold()))


def identifies(name: str, cells: pd.Series) -> bool:
    return bool(_PERSONAL_NAME.search(words(name))) or any(map(looks_personal, cells.unique()[:200]))


def looks_personal(text: str) -> bool:
    return bool(_PERSONAL_VALUE.search(text))
