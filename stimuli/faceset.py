"""A face set on disk: PNGs and manifest.csv."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from PIL import Image

from ..data.tables import numbers, read_table
from ..protocols.errors import FacespaceError


@dataclass(frozen=True, eq=False)
class FaceSet:
    """`manifest` has a row an image: face, group, sex, expression, file, average, source."""

    folder: Path
    manifest: pd.DataFrame

    @classmethod
    def load(cls, folder: Path) -> Self:
        manifest = read_table(folder / "manifest.csv", ("face", "group", "file"))
        manifest["average"] = numbers(manifest, "average") == 1
        return cls(folder, manifest)

    @property
    def generated(self) -> bool:
        return bool((self.manifest["source"] == "generated").any())

    @cached_property
    def faces(self) -> pd.DataFrame:
        """A row an identity, indexed by face: group, sex, average."""
        return self.manifest.drop_duplicates("face").set_index("face")[["group", "sex", "average"]]

    @cached_property
    def _files(self) -> dict[tuple[str, str], str]:
        return {
            (face, shown): file for face, shown, file in self.manifest[["face", "expression", "file"]].values
        }

    def has(self, face: str, expression: str = "neutral") -> bool:
        return (face, expression) in self._files

    def path(self, face: str, expression: str = "neutral") -> Path:
        if not self.has(face, expression):
            raise FacespaceError(f"{self.folder / 'manifest.csv'} has no {expression} image of '{face}'.")
        return self.folder / self._files[face, expression]

    def image(self, face: str, expression: str = "neutral") -> Image.Image:
        """The face as 8-bit grey."""
        return Image.open(self.path(face, expression)).convert("L")

    def pixels(self, faces: Iterable[str], expression: str = "neutral") -> np.ndarray:
        """Grey levels, as faces x height x width."""
        return np.stack([np.asarray(self.image(face, expression)) for face in faces])

    def sha256(self, face: str, expression: str = "neutral") -> str:
        return hashlib.sha256(self.path(face, expression).read_bytes()).hexdigest()
