"""The 1994 study's autoassociative network: its simulations, and its other-race effects."""

from ..dataset import Dataset
from ..factors.pooling import noting_pooled
from ..results import Result, attempt
from .effects import effects_stage, eigenvectors_stage
from .recall import cosine_stage, recall_stage


def wanted(data: Dataset) -> bool:
    asked = data.options.network.include
    return "rating" in data.trials if asked is None else asked


def network_stages(data: Dataset) -> list[Result]:
    if not wanted(data):
        return []
    if not {"recognition", "rating"} & {*data.face_sets}:
        lacks = "It needs the images of the recognition or rating sessions, in a study's stimuli folder."
        return [Result("Autoassociative network", lacks=lacks)]
    with_people = [
        attempt("Network: recall of unlearned faces", recall_stage, data),
        attempt("Network: the cosine among the ratings", cosine_stage, data),
    ]
    return [
        *noting_pooled(with_people, data, "rating", "recognition"),
        attempt("Network: own-group effects", effects_stage, data),
        attempt("Network: what the eigenvectors code", eigenvectors_stage, data),
    ]
