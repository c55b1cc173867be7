"""The truth about a set of faces, which every simulated person of a study shares."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import poch

from ...common.errors import FacespaceError, suggest
from ...common.seeds import stream
from ...protocols.simulation_parameters import FaceAttribute, ObserverParameters, Relation
from ...protocols.tasks.base import Protocol
from ...protocols.tasks.declaration import Row
from ...stimuli.faceset import FaceSet
from . import image_traits
from .observer_model import Levels, Observers, People, PerceivedFaces, Trait
from .responses import CARELESS, ONE_OFF, Answers, Occasion, respond

RESPONDERS = ("default", "no-effect", *CARELESS)
FACTORS = ("memorability", "familiarity", "criterion", "accuracy")
UNLISTED_FACE_SD = 0.5  # of a rating question that observer.yaml does not list

Own = str | Sequence[str]  # an observer's own face group, or none, or several


@dataclass(frozen=True, eq=False)
class LatentFaces:
    """Faces as points in a space. Arrays have a row for each of `faces`, and are standard normal."""

    faces: pd.DataFrame
    parameters: ObserverParameters
    responder: str
    position: np.ndarray  # within the face's group
    factors: np.ndarray
    seed: int

    @classmethod
    def from_images(
        cls, face_set: FaceSet, parameters: ObserverParameters, responder: str, seed: int
    ) -> Self:
        """The images say which faces are alike and which are remembered, and the parameters by how much."""
        faces = face_set.faces.sort_index()
        representation = parameters.space.representation
        vectors = image_traits.face_vectors(face_set, faces.index, representation)
        errors = None if representation else image_traits.reconstruction_errors(vectors)
        return cls.from_vectors(faces, vectors, parameters, responder, stream(seed, "population"), errors)

    @classmethod
    def from_vectors(
        cls,
        faces: pd.DataFrame,
        vectors: np.ndarray,
        parameters: ObserverParameters,
        responder: str,
        rng: np.random.Generator,
        errors: np.ndarray | None = None,
    ) -> Self:
        """From a representation, with a row for each of `faces` (group, sex).

        Memory follows the `errors`, which are by default each face's difference from its group's mean.
        """
        cell, group = (faces.groupby(keys).ngroup().to_numpy() for keys in (["group", "sex"], "group"))
        position = image_traits.positions(vectors, cell, _dimensions(faces, parameters))
        errors = image_traits.deviations(vectors, group) if errors is None else errors
        return cls._place(
            faces, parameters, responder, position, image_traits.factors(errors, group, rng), rng
        )

    @classmethod
    def draw(
        cls, faces: pd.DataFrame, parameters: ObserverParameters, responder: str, rng: np.random.Generator
    ) -> Self:
        """New faces with no images, for the rows of `faces` (group, average). Averages lie at the centre."""
        position = rng.standard_normal((len(faces), _dimensions(faces, parameters)))
        position[faces["average"].to_numpy(bool)] = 0
        factors = rng.standard_normal((len(faces), len(FACTORS)))
        # Memorable faces are far from the centre. Wilson and Hilferty's cube root makes that normal.
        variance = 2 / (9 * position.shape[1])
        factors[:, 0] = (np.cbrt((position**2).mean(axis=1)) - 1 + variance) / np.sqrt(variance)
        return cls._place(faces, parameters, responder, position, factors, rng)

    @classmethod
    def _place(
        cls,
        faces: pd.DataFrame,
        parameters: ObserverParameters,
        responder: str,
        position: np.ndarray,
        factors: np.ndarray,
        rng: np.random.Generator,
    ) -> Self:
        if responder not in RESPONDERS:
            raise FacespaceError(f"There is no responder '{responder}'. {suggest(responder, RESPONDERS)}")
        parameters = parameters.without_effect() if responder == "no-effect" else parameters
        return cls(faces, parameters, responder, position, factors, int(rng.integers(2**32)))

    def perceived(self, own_group: Own) -> PerceivedFaces:
        """The faces as people with that own group see them."""
        group, names = pd.factorize(self.faces["group"], sort=True)
        groups = np.asarray(names, str)
        relations = self.parameters.own, self.parameters.other
        own = np.isin(groups, own_group)
        relation = (~own).astype(int)[group]

        def by_face(value: Callable[[Relation], object]) -> np.ndarray:
            return np.array([value(each) for each in relations])[relation]

        def trait(attribute: Callable[[Relation], FaceAttribute]) -> Trait:
            deviate = (by_face(lambda each: _direction(attribute(each))) * self.factors).sum(axis=1)
            return Trait(
                by_face(lambda e: attribute(e).mean), by_face(lambda e: attribute(e).face_sd), deviate
            )

        def rating(question: str) -> Trait:
            if question in self.parameters.own.ratings:
                return trait(lambda each: each.ratings[question])
            deviate = stream(self.seed, question).standard_normal(len(group))
            return Trait(np.full(len(group), 0.5), np.full(len(group), UNLISTED_FACE_SD), deviate)

        dimensions = self.position.shape[1]
        centres = np.zeros((len(groups), dimensions))
        centres[:, : len(groups) - 1] = _simplex(len(groups)) * self.parameters.space.separation
        mean_distance = 2 * poch(dimensions / 2, 0.5)  # between two standard normal points
        return PerceivedFaces(
            groups=groups.tolist(),
            own=own,
            group=group,
            centre=centres[group],
            offset=self.position * by_face(lambda each: each.distance / mean_distance)[:, None],
            d_prime=trait(lambda each: each.d_prime),
            criterion=trait(lambda each: each.criterion),
            correlation=by_face(lambda each: _direction(each.d_prime) @ _direction(each.criterion)),
            rating=rating,
        )

    def observers(
        self, count: int, own_group: Own, rng: np.random.Generator, person: int | None = None
    ) -> Observers:
        """`count` new people, or those whom the seed `person` always gives."""
        perceived = self.perceived(own_group)
        source = (lambda trait: rng) if person is None else partial(stream, person)
        people = People.draw(count, perceived, self.parameters, source)
        return Observers(self.parameters, perceived, people, rng)

    def answer(
        self,
        protocol: Protocol,
        plan: list[Row],
        own_group: Own,
        rng: np.random.Generator,
        occasion: Occasion = ONE_OFF,
    ) -> Answers:
        """One person's answer to every row of a plan."""
        levels = Levels.of(plan, self.parameters, occasion.levels)
        person = replace(
            self.observers(1, own_group, rng, occasion.person), levels=levels, earlier=occasion.earlier
        )
        responses, rts = respond(person, self.responder, protocol, plan, self.faces.index)
        groups = sorted(set(self.faces["group"]))
        truth = {name: values[0].squeeze().tolist() for name, values in vars(person.people).items()}
        truth["d_prime"] = {
            group: float(person.perceived.d_prime.mean[person.perceived.group == code][0] + knack)
            for code, (group, knack) in enumerate(zip(groups, person.people.d_prime[0], strict=True))
        }
        truth["distance"] = dict(zip(groups, person.people.distance[0].tolist(), strict=True))
        return Answers(responses, rts, {"responder": self.responder, **truth})

    def truth(self, own_group: Own) -> pd.DataFrame:
        """A row a face: `group`, `dimension_1`..., `factor_memorability`..., and each attribute's z score."""
        perceived = self.perceived(own_group)
        traits = {"d_prime": perceived.d_prime, "criterion": perceived.criterion}
        traits |= {question: perceived.rating(question) for question in self.parameters.own.ratings}
        return pd.DataFrame(
            {"group": self.faces["group"]}
            | {
                f"dimension_{n}": values
                for n, values in enumerate((perceived.centre + perceived.offset).T, start=1)
            }
            | {f"factor_{name}": values for name, values in zip(FACTORS, self.factors.T, strict=True)}
            | {name: trait.deviate for name, trait in traits.items()}
        )

    def loadings(self, own: bool) -> pd.DataFrame:
        """Attributes x factors: the true correlations, for own-group faces or for the others."""
        relation = self.parameters.own if own else self.parameters.other
        attributes = {"d_prime": relation.d_prime, "criterion": relation.criterion, **relation.ratings}
        return pd.DataFrame({name: _direction(each) for name, each in attributes.items()}, list(FACTORS)).T


def _simplex(corners: int) -> np.ndarray:
    """Points around the origin, each 1 from every other: Helmert's contrasts, without scipy.linalg's import.

    >>> (_simplex(3).round(2) + 0).tolist()
    [[0.5, 0.29], [-0.5, 0.29], [0.0, -0.58]]
    """
    k = np.arange(1, corners)
    return (np.tri(corners - 1, corners).T - np.eye(corners, corners - 1, -1) * k) / np.sqrt(2 * k * (k + 1))


def _direction(attribute: FaceAttribute) -> np.ndarray:
    return np.array(attribute.loadings) / np.linalg.norm(attribute.loadings)


def _dimensions(faces: pd.DataFrame, parameters: ObserverParameters) -> int:
    return max(parameters.space.dimensions, len(faces["group"].unique()) - 1)
