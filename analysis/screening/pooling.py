"""Which sessions form one sample. Those of one protocol and design do. Others are pooled only when asked."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

from ...common.errors import listing, suggest
from ...data.loading.inclusion import Exclusion, SessionStatus, grouped
from ...data.recording.design import Design, is_complete
from ...data.recording.ledgers import session_code
from ...data.recording.session import Event
from ...protocols.study import Study
from ...protocols.tasks import task_named
from ...protocols.visits import TEST
from .records import Records

# The main results are also given with these put back.
BY_CHOICE = Exclusion.DELAY, Exclusion.MANUAL, Exclusion.QUALITY


@dataclass(eq=False)
class Sample:
    statuses: list[SessionStatus]  # with those that are excluded by choice
    designs: list[Design]  # those that are known
    scales: dict[str, str]  # by question
    name: str = ""

    @property
    def included(self) -> list[SessionStatus]:
        return [status for status in self.statuses if not status.reason]

    @property
    def task(self) -> str:
        return self.statuses[0].task

    @property
    def protocols(self) -> list[str]:
        return sorted({status.protocol for status in self.statuses})

    @property
    def times(self) -> list[str]:
        return [status.began for status in self.statuses if status.events] or ["~"]

    def shares_scales(self, scales: Mapping[str, str]) -> bool:
        """A table that states no scale is given the benefit of the doubt."""
        return all(
            not scale or self.scales.get(question) in (scale, "", None) for question, scale in scales.items()
        )

    def take(self, other: "Sample") -> None:
        self.statuses += other.statuses
        self.designs += other.designs
        self.scales |= {
            question: scale or self.scales.get(question, "") for question, scale in other.scales.items()
        }


def form_samples(
    statuses: list[SessionStatus], records: Records, study: Study | None, amendments: Sequence[Event]
) -> tuple[list[Sample], list[str]]:
    """The samples, and cautions about them. Each session is told the name of its sample."""
    by_protocol = defaultdict(list)
    for status in (status for status in statuses if status.exclusion in (None, *BY_CHOICE)):
        by_protocol[status.task, status.protocol].append(status)
    samples = [sample for alike in by_protocol.values() for sample in _by_design(alike, records)]
    cautions: list[str] = []
    for amendment in amendments:
        _join(samples, [sample for sample in samples if is_amended(sample, amendment)], cautions)
    if study and study.settings.quality.pool_designs:
        for task in {sample.task for sample in samples}:
            for question in {question for sample in samples for question in sample.scales}:
                alike = [each for each in samples if each.task == task and question in each.scales]
                _join(samples, alike, cautions)
    samples = [sample for sample in samples if sample.included]
    _keep_latest_tried(samples)
    for protocols in study.settings.pool if study else ():
        named = [[sample for sample in samples if protocol in sample.protocols] for protocol in protocols]
        _join(samples, [max(some, key=lambda sample: max(sample.times)) for some in named if some], cautions)
        known = {*(study.protocol_files if study else ()), *(status.protocol for status in statuses)}
        cautions += [
            f"study.yaml pools '{name}', which is no protocol. {suggest(name, known)}"
            for name in protocols
            if name not in known
        ]
    _compare_visits(samples, records, study)
    for factor, levels in study.settings.compare.items() if study else ():
        _compare_protocols(samples, factor, levels, cautions)
    samples.sort(
        key=lambda sample: (
            sample.protocols,
            min(sample.times),
            sorted(sample.scales.items()),
            sample.statuses[0].design,
        )
    )
    cautions += _name(samples)
    for sample in samples:
        _leave_out_people_twice(sample)
    return samples, [*dict.fromkeys([*cautions, *_mismatched_faces(samples)])]


def _by_design(statuses: list[SessionStatus], records: Records) -> list[Sample]:
    """One protocol's sessions. A CSV without its JSON file goes by its fingerprints."""

    def fingerprints(status: SessionStatus) -> tuple[str, str]:
        return status.design, "" if is_complete(status.design) else status.stimuli_hash

    samples: list[Sample] = []
    seen: dict[tuple[str, str], list[Sample]] = defaultdict(list)
    for status in sorted(statuses, key=lambda status: records.design(status) is None):
        design, known = records.design(status), seen[fingerprints(status)]
        if design:
            fitting = [each for each in samples if not each.designs[0].changes_to(design)]
            # Sessions of format 1 that shared the pairs each list only some of the faces.
            fitting = fitting or [each for each in known if each.designs[0].agrees_with(design)]
        else:  # a fingerprint of format 1 that stands for several designs does not say which
            recorded = [each for each in known if each.designs]
            fitting = recorded if len(recorded) == 1 else [each for each in known if not each.designs]
        sample = next((each for each in fitting if each.shares_scales(status.scales)), None)
        if sample is None:
            samples.append(sample := Sample([], [design] if design else [], {}))
        sample.take(Sample([status], [], status.scales))
        known += [sample] * (sample not in known)
    return samples


def is_amended(sample: Sample, amendment: Event) -> bool:
    if amendment["protocol"] not in sample.protocols:
        return False
    codes = {session_code(status.session_id) for status in sample.statuses}
    designs = {*(each.fingerprint for each in sample.designs), *(each.design for each in sample.statuses)}
    return not codes.isdisjoint(amendment["sessions"]) or amendment["design"] in designs


def _join(samples: list[Sample], chosen: list[Sample], cautions: list[str]) -> None:
    """Pool the chosen samples, as far as their tasks and scales allow."""
    kept: list[Sample] = []
    for sample in dict.fromkeys(chosen):
        if first := next((k for k in kept if k.task == sample.task and k.shares_scales(sample.scales)), None):
            first.take(sample)
            samples.remove(sample)
        else:
            kept.append(sample)
    if len(kept) > 1:
        names = listing(sorted({protocol for sample in kept for protocol in sample.protocols}))
        cautions.append(f"Not all sessions of {names} can be pooled, since their tasks or scales differ.")


def _compare_visits(samples: list[Sample], records: Records, study: Study | None) -> None:
    """Where people did one protocol at several visits, the visit is a factor within people."""
    for sample in samples:
        times = Counter(participant for participant, _ in {(s.participant, s.visit) for s in sample.statuses})
        if max(times.values()) == 1:
            continue
        parts = [part for part in study.settings.parts if part.half != TEST] if study else []
        for status in sample.statuses:
            listed = [part.visit for part in parts if part.protocol == status.protocol]
            turn = None if status.visit in listed else records.turn(status)  # as after renaming a visit
            status.levels["visit"] = status.visit if turn is None or turn >= len(listed) else listed[turn]
        met = [s.levels["visit"] for s in sorted(sample.statuses, key=lambda s: (s.began, s.visit))]
        order = tuple(
            level for level in dict.fromkeys([*(part.visit for part in parts), *met]) if level in met
        )
        for status in sample.statuses:
            status.level_order["visit"] = order


def _compare_protocols(
    samples: list[Sample], factor: str, levels: Mapping[str, str], cautions: list[str]
) -> None:
    """Make one sample of the protocols that are a factor's levels."""
    named = {level: [each for each in samples if name in each.protocols] for level, name in levels.items()}
    latest = {level: max(some, key=lambda sample: max(sample.times)) for level, some in named.items() if some}
    if len({*latest.values()}) < len(latest):
        cautions.append(f"{listing(levels.values())} are pooled, and so cannot be compared as {factor}.")
        return
    statuses = {level: [*sample.statuses] for level, sample in latest.items()}
    _join(samples, [*latest.values()], cautions)
    for sample in samples:
        joined = [level for level, theirs in statuses.items() if theirs[0] in sample.statuses]
        for level in joined if len(joined) > 1 else ():
            for status in statuses[level]:
                status.levels[factor], status.level_order[factor] = level, tuple(joined)


def _keep_latest_tried(samples: list[Sample]) -> None:
    """A pilot's or a simulation's latest design is the one that is being tried."""
    tried = [sample for sample in samples if sample.statuses[0].kind != "real" and sample.times != ["~"]]
    for sample in tried:
        if max(sample.times) < max(max(each.times) for each in tried if each.protocols == sample.protocols):
            samples.remove(sample)
            for status in sample.statuses:
                status.leave_out(Exclusion.DESIGN, f"a later design of {status.protocol} is being tried")


def _name(samples: list[Sample]) -> Iterator[str]:
    """Gives a caution for each protocol that is in several samples."""
    for sample in samples:
        sample.name = " + ".join(sample.protocols)
    for protocol in dict.fromkeys(protocol for sample in samples for protocol in sample.protocols):
        if len(versions := [sample for sample in samples if protocol in sample.protocols]) > 1:
            for number, sample in enumerate(versions, start=1):
                sample.name += f" (design {number})"
            designs = [sample.designs[0] for sample in versions if sample.designs]
            changes = listing(designs[0].changes_to(designs[1]), 3) if len(designs) > 1 else ""
            sizes = " and ".join(str(len(sample.included)) for sample in versions)
            yield (
                f"{protocol} has sessions of {len(versions)} designs ({sizes} sessions), which are analysed "
                f"side by side. {changes and f'Between the first two, {changes}. '}The manual says how to "
                "pool them."
            )
    for sample in samples:
        for status in sample.statuses:
            status.sample = sample.name


def _leave_out_people_twice(sample: Sample) -> None:
    for question in sample.scales:
        asked = [status for status in sample.statuses if question in status.scales]
        for same in grouped(asked, lambda status: status.place):
            protocols = " and ".join(sorted(status.protocol for status in same))
            for status in same if len(same) > 1 else ():
                why = (
                    f"one person answered this twice, in {protocols}. Choose one with --protocol, or "
                    "exclude one"
                )
                status.leave_out(Exclusion.CLASH, why)


def _mismatched_faces(samples: list[Sample]) -> Iterator[str]:
    """Cautions for samples that the report joins by face ID, where an ID stood for different images."""
    for first, second in combinations(samples, 2):
        tasks = task_named(first.task), task_named(second.task)
        joined = tasks[0].joined_with == second.task or tasks[1].joined_with == first.task
        if joined or (first.task == second.task and not first.scales.keys() & second.scales.keys()):
            if first.designs and second.designs:
                images = first.designs[0].images | second.designs[0].images
                differ = len({image[:2] for image in images}) < len(images)
            else:
                sets = [{status.stimuli_hash for status in each.statuses} - {""} for each in (first, second)]
                differ = all(sets) and sets[0] != sets[1]
            if differ:
                yield (
                    f"The {first.name} and {second.name} sessions showed different images. Their results are "
                    "joined by face ID, which is right only if an ID means the same person in both."
                )
