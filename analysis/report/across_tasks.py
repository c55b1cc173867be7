"""People's measures across tasks."""

from collections.abc import Iterator

from ..results import Result
from .blocks import Block, Table, Text


def draw_across_tasks(result: Result) -> Iterator[Block]:
    yield Text(
        "tables/people.csv has a row for each person, with their measures on every task and their answers."
    )
    if "people_correlations" in result.tables:
        yield Table(
            result.tables["people_correlations"],
            "How people's measures go together, beside the reliability of each. A correlation can hardly "
            "exceed the square root of the product of the two reliabilities, so a low one between unreliable "
            "measures says little.",
        )


DRAWINGS = {"across_tasks": draw_across_tasks}
TABLES = {
    "people": "One row for each person, with their measures on every task and their questionnaire's answers.",
    "people_correlations": "One row for each two measures of different sessions, in one observer group.",
    "people_reliability": "One row for each measure that is correlated with another, in one observer group.",
    "visits": "One row for each visit that a person came to.",
}
COLUMNS = {
    "people.*_own_less_other": "The measure for own-group faces, less that for all other faces.",
    "people.*_d_prime": "d′ over all the faces of the protocol named.",
    "people.*_criterion": "The criterion C over all the faces of the protocol named.",
    "people.*_accuracy": "The share of right answers in the test of the protocol named.",
    "people.*_mean": "The mean response to the protocol and question named.",
    "people.*": "The person's level of a factor, or their answer to a questionnaire's item.",
    "people_correlations.first": "One of the two measures: a column of people.csv.",
    "people_correlations.second": "The other measure.",
    "people_correlations.r": "Pearson's r, with the means of sites and of between-people levels taken out.",
    "people_correlations.holm_p": "p with Holm's correction for all the correlations of this observer group.",
    "people_correlations.*_reliability": "The measure's split-half reliability. Blank for a single question.",
    "people_reliability.reliability": "Split-half, with the Spearman–Brown correction.",
    "visits.visit": "The visit's name.",
    "visits.hours": "Hours from the end of the person's previous visit.",
    "visits.timing": "due if the visit began within its hours, or else early or late.",
}
