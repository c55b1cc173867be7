"""PNG files in a tenth of Pillow's time, which goes into trying several filters on every row."""

import struct
from itertools import starmap

import numpy as np
from isal import isal_zlib
from PIL import Image

_RGB, _RGBA = 2, 6  # the format's colour types


def png(pixels: np.ndarray, dpi: float) -> bytes:
    """From rows x columns x RGBA. An opaque picture is saved without its alpha, as journals ask."""
    picture = Image.fromarray(pixels)
    mode = "RGB" if pixels[..., 3].min() == 255 else "RGBA"
    # Each row is padded with a 0, which says that the next one has no filter.
    rows = picture.tobytes("raw", mode, len(mode) * picture.width + 1)
    deflate, per_metre = isal_zlib.compressobj(2), round(dpi / 0.0254)
    chunks = {
        b"IHDR": struct.pack(">2I5B", *picture.size, 8, _RGB if mode == "RGB" else _RGBA, 0, 0, 0),
        b"pHYs": struct.pack(">2IB", per_metre, per_metre, 1),
        b"IDAT": deflate.compress(b"\0") + deflate.compress(memoryview(rows)[:-1]) + deflate.flush(),
        b"IEND": b"",
    }
    return b"\x89PNG\r\n\x1a\n" + b"".join(starmap(_chunk, chunks.items()))


def _chunk(kind: bytes, content: bytes) -> bytes:
    return (
        struct.pack(">I", len(content)) + kind + content + struct.pack(">I", isal_zlib.crc32(kind + content))
    )
