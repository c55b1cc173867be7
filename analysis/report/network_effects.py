"""What the network does with the images alone."""

import pandas as pd

from ..dataset import Dataset
from ..network import Pool, history_sizes, wanted_sizes
from ..network_effects import DRAWS, balanced_memory, three_effects
from .blocks import Caution, Plot, Section, Table, Text
from .structure_parts import mosaic, stretched


def shrinkage(pool: Pool, majority: str, data: Dataset) -> list[Caution]:
    """Says so if the histories had to shrink."""
    choices = data.choices.network
    sizes, wanted = (
        history_sizes(pool.counts, majority, choices),
        wanted_sizes(pool.counts, majority, choices),
    )
    if sizes == wanted:
        return []
    text = (
        f"Two histories of {mix(wanted)} faces would need more than the set's {mix(pool.counts)}. "
        f"They were shrunk in proportion, to {mix(sizes)}."
    )
    return [Caution(text)]


def mix(sizes: dict[str, int]) -> str:
    return " + ".join(f"{size} {group}" for group, size in sizes.items())


def _drawn(data: Dataset) -> list[Text]:
    generated = any(
        face_set.generated for task, face_set in data.face_sets.items() if task in ("recognition", "rating")
    )
    return [Text("These faces are generated, so this says nothing about real faces.")] if generated else []


def effects_section(title: str, pool: Pool, data: Dataset) -> Section:
    choices = data.choices.network
    frame = pd.concat(three_effects(pool, each, choices, data.rng(f"effects {each}")) for each in pool.counts)
    recognition = "3. Old/new d′ is higher for the majority (range {}–{})"
    claims = {
        "cosine": "1. Novel majority faces are recalled better (cosine)",
        "similarity": "2. Recalls of novel minority faces are more alike (cosine)",
        "d_prime_2a": recognition.format(*choices.range_2a),
        "d_prime_2b": recognition.format(*choices.range_2b),
    }
    shown = frame.replace({"measure": claims}).sort_values("measure", kind="stable")
    shown = shown.rename(columns={"measure": "effect", "showing": f"histories of {DRAWS}"}).drop(
        columns="draws"
    )

    def how_often(measure: str) -> str:
        rows = frame[frame["measure"].str.startswith(measure)]
        shares = rows.groupby("majority")["showing"].mean() / DRAWS
        return ", ".join(f"{share:.0%} with {group} as the majority" for group, share in shares.items())

    finding = (
        "Share of random histories in which novel majority faces were recalled better: "
        f"{how_often('cosine')}. Recalls of minority faces were more alike: {how_often('similarity')}."
    )
    if frame["measure"].str.startswith("d_prime").any():
        finding += f" Old and new were told apart better for the majority: {how_often('d_prime')}."
    caption = "The paper's three effects, and how many random histories show each."
    blocks = [
        *_drawn(data),
        *(note for group in pool.counts for note in shrinkage(pool, group, data)),
        Table("network_effects", frame, caption, shown, digits=4),
        Text(
            "The histories are drawn from one set of faces, so the counts describe this set and are not a "
            "test. Full recall of a learned face is perfect, so d′ takes the limited ranges, and is not "
            "computed for one beyond the memory's rank. Its criterion is midway between a group's mean "
            "cosines for learned and novel faces. A tie, as when both groups are perfect, does not count."
        ),
    ]
    return Section(title, blocks, [finding])


def eigenvectors_section(title: str, pool: Pool, data: Dataset) -> Section:
    memory = balanced_memory(pool, data.rng("balanced memory"))
    prediction, first = memory.prediction, memory.eigenfaces[0]
    best = prediction.loc[prediction.groupby("category")["learned"].idxmax()]
    findings = [
        f"Eigenvector {row['eigenvector']} alone gave the {row['category']} of {row['unlearned']:.0%} of "
        f"unlearned faces (chance is {row['chance']:.0%})."
        for row in best.to_dict("records")
    ]
    others = {n: 2 * memory.eigenfaces[n - 1] for n in sorted({2, *best["eigenvector"]} - {1})}
    images = [[*map(stretched, (first, each, first + each, first - each))] for each in others.values()]
    figure = mosaic(
        images, [f"n = {n}" for n in others], ["eigenvector 1", "eigenvector n", "sum", "difference"]
    )
    learned = mix(dict.fromkeys(pool.counts, len(memory.learned) // len(pool.counts)))
    about_figure = (
        f"Eigenvectors of a memory of {learned} faces, as in the paper's Figure 1. Eigenvector n is added "
        "and taken away at two standard deviations of the learned faces. In the paper, with n = 2, the sum "
        "looked like one group and the difference like the other."
    )
    about_table = (
        "The share of unlearned faces classed rightly from each eigenvector alone. Those named above were "
        "chosen on the learned faces. The paper reports over .80, with group on the second eigenvector and "
        "sex on the third and fourth."
    )
    shown = prediction.pivot(index="category", columns="eigenvector", values="unlearned").reset_index()
    blocks = [
        *_drawn(data),
        Plot("network_eigenvectors", figure, about_figure),
        Table("network_prediction", prediction, about_table, shown),
    ]
    return Section(title, blocks, findings)
