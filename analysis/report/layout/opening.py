"""What the first screen says besides the findings: the title, the notices, the sample and what to look at."""

from collections import Counter
from collections.abc import Iterator, Sequence

from ....common.errors import counted, joined
from ....data.loading.inclusion import Exclusion
from ...screening.load import Batch
from ..blocks import Section, Text
from ..paper.people import head_count
from ..paper.recorded import in_sessions
from ..paper.text import styled

_ROUTINE = None, Exclusion.COPY, Exclusion.KIND, Exclusion.PROTOCOL, Exclusion.NOT_TRIAL_DATA
GENERATED = "The faces were computer-generated, and depict no real group."
_UNCHOSEN = "The other-race effect in face memory"  # which earlier releases gave every study


def title(batch: Batch) -> str:
    if batch.study:
        return chosen_title(batch.study.settings.title, batch.study.settings.face_groups)
    return chosen_title("", sorted(set(batch.trials["face_group"].unique()) - {""}))


def chosen_title(given: str, face_groups: Sequence[str]) -> str:
    named = f"A study of {joined(face_groups)} faces" if 1 < len(face_groups) < 7 else "A study of faces"
    return named if given in ("", _UNCHOSEN) else given


def banners(batch: Batch) -> Iterator[str]:
    if batch.kind == "simulated":
        yield (
            "Simulated data. No person gave these answers. The responders were tuned to published results, "
            "so agreement with those shows calibration, not replication."
        )
    elif batch.kind == "pilot":
        yield "Pilot sessions. They are not part of the study's sample."
    if (in_sessions(batch, batch.included) & (batch.trials["generated_faces"] == 1)).any():
        yield GENERATED


def sample(batch: Batch) -> str:
    if not batch.included:
        return "No session could be analysed."
    protocols = counted(len({each.protocol for each in batch.included}), "protocol")
    return f"{head_count(batch.included)} gave {counted(len(batch.included), 'session')} of {protocols}."


def left_out(batch: Batch) -> str:
    """How many sessions were lost for each reason, if any were."""
    faulty = set(batch.faulty)
    lost = Counter(
        each.exclusion for each in batch.statuses if each.exclusion not in _ROUTINE or each in faulty
    )
    reasons = "; ".join(f"{exclusion.phrase} ({count})" for exclusion, count in lost.items() if exclusion)
    return f"Left out: {reasons}." * bool(lost)


def attention(batch: Batch, manuscript: Sequence[Section]) -> Iterator[tuple[str, str]]:
    """Each matter, and the part of the page that says more."""
    yield from ((caution, "participants") for caution in batch.cautions)
    if reasons := left_out(batch):
        yield reasons, "participants"
    if flagged := sum(bool(status.flags) for status in batch.included):
        yield (
            f"Analysed despite a warning from a quality check: {counted(flagged, 'session')}.",
            "participants",
        )
    texts = [block.text for section in manuscript[:1] for block in section.blocks if isinstance(block, Text)]
    if gaps := sum(style == "gap" for text in texts for _, style in styled(text)):
        yield f"The Method text has {counted(gaps, 'gap')} that only your lab can fill.", "method"
