"""The simulated observer and power analysis: speed, and the long check of false positives."""

import tempfile
from functools import partial
from pathlib import Path

from harness import Result, peak_megabytes, timed
from support_power import BETWEEN, WITHIN, design_of, observer_with, protocol_with

from facespace.experiments.simulation.latent_faces import LatentFaces
from facespace.experiments.simulation.power import simulate_outcomes
from facespace.experiments.tasks import plan
from facespace.experiments.tasks.counterbalancing import Assignment
from facespace.protocols.shipped_protocols import shipped_protocol, shipped_protocols
from facespace.protocols.simulation_parameters import load_observer
from facespace.stimuli.faceset import FaceSet
from facespace.stimuli.manifest import identities
from facespace.stimuli.synthetic.generate import generate_sets


def measure(rng):
    parameters = load_observer()
    yield from _sessions(parameters, rng)
    yield _factorial(rng)
    for name in "recognition", "similarity", "naming":
        protocol = shipped_protocol(name)
        for people, replicates in (protocol.sample[0], 1000), (10 * protocol.sample[0], 100):
            run = partial(simulate_outcomes, *design_of(protocol, [people]), parameters, rng=rng)
            seconds, _ = timed(partial(run, replicates), repeats=1)
            size = f"{replicates:,} studies of {people} people"
            yield Result(f"power, {name}", size, seconds, peak_megabytes(partial(run, replicates // 10)))

        sizes = [26, 100]
        null = simulate_outcomes(*design_of(protocol, sizes), parameters.without_effect(), 2000, rng)[:, 0]
        for people, (paired, both) in zip(sizes, (null[..., 1::2] < 0.05).mean(axis=0), strict=True):
            fit = f"{both:.1%} over people and faces; {paired:.1%} by paired t"
            size = f"2,000 studies of {people} people"
            yield Result(f"false positives, {name}", size, fit=fit, target="6.5% at most", met=both <= 0.065)


def _factorial(rng):
    """Orientation x encoding x face group, simulated and put through all seven of its tests."""
    protocol = protocol_with("recognition", faces_per_cell=24, within=WITHIN, between=BETWEEN, sample=[48])
    parameters = observer_with({"orientation": {"inverted": {"d_prime": -0.4, "own": {"d_prime": -0.4}}}})
    run = partial(simulate_outcomes, *design_of(protocol, [48]), parameters, rng=rng)
    seconds, _ = timed(partial(run, 1000), repeats=1)
    result = Result(
        "power, 2 x 2 x 2",
        "1,000 studies of 48 people and 96 faces",
        seconds,
        peak_megabytes(partial(run, 100)),
    )
    result.target, result.met = "under 5 s", seconds < 5
    return result


def _sessions(parameters, rng):
    with tempfile.TemporaryDirectory() as folder:
        generate_sets(Path(folder), ("A", "B"), 1)
        populations = {}
        for name in "faces-1994", "faces-2004":
            faces = FaceSet.load(Path(folder) / name)
            place = partial(LatentFaces.from_images, faces, parameters, "default", 1)
            seconds, populations[name] = timed(place, repeats=2)
            yield Result(
                "face space from images", f"{len(faces.faces)} faces", seconds, peak_megabytes(place)
            )
    for name in shipped_protocols():
        protocol = shipped_protocol(name)
        population = populations[protocol.stimuli]
        rows = plan(
            protocol, identities(population.faces.index, population.faces), Assignment(("A", "B"), 1, 0, rng)
        )
        answer = partial(population.answer, protocol, rows, "A", rng)
        yield Result(
            f"one person's answers, {name}", f"{len(rows)} trials", timed(answer)[0], peak_megabytes(answer)
        )
