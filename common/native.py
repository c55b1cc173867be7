"""What libraries with compiled code need from this process."""

import locale
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager


def find_cpp_runtime() -> None:
    """Let Windows load the Visual C++ runtime that msvc-runtime puts in this environment.

    Microsoft's own installer of it needs an administrator.
    """
    if sys.platform == "win32":
        os.add_dll_directory(sys.prefix)


@contextmanager
def utf8_paths() -> Iterator[None]:
    """Within this, C++ can open a path with an accent, which Windows would read in a legacy code page."""
    before = locale.setlocale(locale.LC_CTYPE)
    if sys.platform == "win32":
        locale.setlocale(locale.LC_CTYPE, ".UTF8")
    try:
        yield
    finally:
        locale.setlocale(locale.LC_CTYPE, before)


def reuse_freed_memory() -> None:
    """Once it has freed a block this large, glibc reuses memory, where it would map each array afresh."""
    bytes(30 << 20)
