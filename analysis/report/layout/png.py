"""PNG files in a tenth of Pillow's time, which goes into trying several filters on every row."""

import struct
from itertools import starmap

import numpy as np
from isal import isal_zlib
from PIL import Image

_ROWS_AT_ONCE = 32  # few enough to stay in the processor's cache


def png(pixels: np.ndarray, dpi: float, opaque: bool = True) -> bytes:
    """From rows x columns x RGBA."""
    mode, colour_type = ("RGB", 2) if opaque else ("RGBA", 6)
    (height, width, _), deflate, per_metre = pixels.shape, isal_zlib.compressobj(2), round(dpi / 0.0254)
    strips = (Image.fromarray(pixels[top : top + _ROWS_AT_ONCE]) for top in range(0, height, _ROWS_AT_ONCE))
    # A 0 before each row says that it has no filter. Pillow can only pad a row at its end.
    rows = (b"\0" + strip.tobytes("raw", mode, len(mode) * width + 1)[:-1] for strip in strips)
    chunks = {
        b"IHDR": struct.pack(">2I5B", width, height, 8, colour_type, 0, 0, 0),
        b"pHYs": struct.pack(">2IB", per_metre, per_metre, 1),
        b"IDAT": b"".join([*map(deflate.compress, rows), deflate.flush()]),
        b"IEND": b"",
    }
    return b"\x89PNG\r\n\x1a\n" + b"".join(starmap(_chunk, chunks.items()))


def _chunk(kind: bytes, content: bytes) -> bytes:
    return (
        struct.pack(">I", len(content)) + kind + content + struct.pack(">I", isal_zlib.crc32(kind + content))
    )
