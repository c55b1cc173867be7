"""A face set on disk: its images and their manifest."""

import hashlib
import json
import os
from collections import Counter
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np
from PIL import Image

from ..common.errors import FacespaceError
from ..common.text import read_bytes
from ..protocols.image_formats import ImageFormat, read_format
from . import labels
from .images import IS_MISSING, ImageError, has_colour, read_colour, read_grey
from .manifest import Columns, Identities, identities, read_manifest

if TYPE_CHECKING:
    import pandas as pd

MAX_MEGABYTES = 200
KEPT_PIXELS = 10**8  # of decoded images, beyond which a set is read anew each time
MANIFEST_FILE, FORMAT_FILE, NOTES_FILE = "manifest.csv", "format.yaml", "notes.txt"
LANDMARKS_FILE, FACE_PIXELS = "landmarks.json", "face-pixels"
EYES_FILE, CREDIT_FILE = "eyes-used.csv", "credit.txt"
IN_COLOUR = "colour:"  # before the hash of a file that is shown in colour


@dataclass(frozen=True, eq=False)
class FaceSet:
    """`columns` are the manifest's: face, group, sex, expression, file, average, source."""

    folder: Path
    columns: Columns
    kept_grey: bool = False  # whatever its files hold
    _decoded: dict[Path, Image.Image] = field(default_factory=dict, init=False, repr=False)

    @classmethod
    def load(cls, folder: Path, groups: Iterable[str] = ()) -> Self:
        return cls(folder, read_manifest(folder / MANIFEST_FILE, groups))

    @cached_property
    def manifest(self) -> "pd.DataFrame":
        import pandas as pd  # slow to import, and neither `check` nor a session needs it

        return pd.DataFrame(self.columns)

    @cached_property
    def identities(self) -> Identities:
        return identities(self.columns["face"], self.columns)

    @cached_property
    def generated(self) -> bool:
        return any(source == "generated" for source in self.columns["source"])

    @cached_property
    def image_format(self) -> ImageFormat | None:
        """A set that a lab made by other means has none."""
        file = self.folder / FORMAT_FILE
        return read_format(str(file)) if file.is_file() else None

    @cached_property
    def colour(self) -> bool:
        """Whether it is shown in colour."""
        if self.image_format:
            return self.image_format.colour
        return not self.kept_grey and any(map(has_colour, self._paths.values()))

    @cached_property
    def faces(self) -> "pd.DataFrame":
        """The identities as a table, indexed by face."""
        return self.manifest.drop_duplicates("face").set_index("face")[["group", "sex", "average"]]

    @cached_property
    def _paths(self) -> dict[tuple[str, str], Path]:
        rows = zip(*(self.columns[name] for name in ("face", "expression", "file")), strict=True)
        return {(face, shown): self.folder / file for face, shown, file in rows}

    def has(self, face: str, expression: str = "neutral") -> bool:
        return (face, labels.expression(expression)) in self._paths

    def path(self, face: str, expression: str = "neutral") -> Path:
        if not self.has(face, expression):
            raise FacespaceError(f"{self.folder / MANIFEST_FILE} has no {expression} image of '{face}'.")
        return self._paths[face, labels.expression(expression)]

    def image(self, face: str, expression: str = "neutral") -> Image.Image:
        """The face as it is shown: upright, in RGB or else 8-bit grey. Callers share it, so change a copy."""
        path = self.path(face, expression)
        try:
            image = self._decoded.get(path) or (read_colour if self.colour else read_grey)(path)
        except ImageError as error:
            raise FacespaceError(f"{path} {error}") from error
        if len(self._decoded) * image.width * image.height < KEPT_PIXELS:
            self._decoded[path] = image
        return image

    def grey(self, face: str, expression: str = "neutral") -> Image.Image:
        return self.image(face, expression).convert("L")

    def pixels(self, faces: Iterable[str], expression: str = "neutral") -> np.ndarray:
        """Grey levels, as faces x height x width."""
        images = [(self.path(face, expression), self.image(face, expression)) for face in faces]
        if odd := _odd_sizes({path: image.size for path, image in images}):
            raise FacespaceError(odd[0])
        return np.stack([np.asarray(image.convert("L")) for _, image in images])

    def face_pixels(self, face: str, expression: str = "neutral") -> np.ndarray | None:
        """Where a masked image shows the face at full strength."""
        file = self.folder / FACE_PIXELS / self.path(face, expression).name
        try:
            return np.asarray(read_grey(file)) > 0
        except ImageError:
            return None

    def landmarks(self, face: str, expression: str = "neutral") -> np.ndarray | None:
        """Rows of x, y in the image's pixels, pupils first, if more than the pupils are known."""
        points = self._landmarks.get(self.path(face, expression).name)
        return np.array(points) if points else None

    @cached_property
    def _landmarks(self) -> dict[str, list[list[float]]]:
        file = self.folder / LANDMARKS_FILE
        try:
            return json.loads(read_bytes(file, MAX_MEGABYTES)) if file.is_file() else {}
        except ValueError as error:
            raise FacespaceError(f"{file} is damaged. Restore it, or delete it.") from error

    @cached_property
    def hashes(self) -> dict[tuple[str, str], str]:
        """The SHA-256 of each file, by face and expression. In colour, one file is another stimulus."""
        return {key: IN_COLOUR * self.colour + file_hash(path) for key, path in self._paths.items()}

    @cached_property
    def fingerprint(self) -> str:
        """Changes with any image. The letter keeps a spreadsheet from reading it as a number."""
        return "s" + hashlib.sha256("".join(sorted(self.hashes.values())).encode()).hexdigest()[:10]

    def check(self) -> None:
        if problems := self.problems():
            raise FacespaceError("\n".join(problems))

    def problems(self) -> list[str]:
        """Every image that is missing, damaged, of another size than the rest, or a copy of another."""
        return list(self._problems)

    @cached_property
    def _problems(self) -> list[str]:
        with ThreadPoolExecutor(os.cpu_count()) as threads:  # Pillow decodes without Python's lock
            readings = list(threads.map(self._size_and_digest, self._paths))
        problems, sizes, seen = [], {}, {}
        for path, reading in zip(self._paths.values(), readings, strict=True):
            if isinstance(reading, FacespaceError):
                problems.append(str(reading))
                continue
            sizes[path], digest = reading
            if (first := seen.setdefault(digest, path)) != path:
                problems.append(f"{path} is the same picture as {first.name}. Remove one from the manifest.")
        return problems + _odd_sizes(sizes)

    def _size_and_digest(self, key: tuple[str, str]) -> tuple[tuple[int, int], bytes] | FacespaceError:
        try:
            image = self.image(*key)
        except FacespaceError as error:
            return error
        return image.size, hashlib.sha256(image.tobytes()).digest()


def file_hash(path: Path) -> str:
    if not path.exists():
        raise FacespaceError(f"{path} {IS_MISSING}")
    return hashlib.sha256(read_bytes(path, MAX_MEGABYTES)).hexdigest()


def _odd_sizes(sizes: dict[Path, tuple[int, int]]) -> list[str]:
    return [
        f"{path} is {size[0]} x {size[1]}, and the other images are {usual[0]} x {usual[1]}. "
        "Give them one size, as 'facespace stimuli prepare' does."
        for usual, _ in Counter(sizes.values()).most_common(1)
        for path, size in sizes.items()
        if size != usual
    ]
