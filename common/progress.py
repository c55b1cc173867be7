"""Progress: a bar in a terminal, or lines for the console, which can also cancel the work."""

import _thread
import os
import signal
import sys
import threading
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")

CANCEL_FILE = "FACESPACE_CANCEL_FILE"  # the environment variable by which the console names that file
MARK = "\x1e"  # opens a line of progress on standard error: steps done, steps in all, label

_for_console = False


def with_progress(items: Iterable[T], label: str, total: int) -> Iterable[T]:
    if _for_console:
        return _as_lines(items, label, total)
    if not (sys.stderr and sys.stderr.isatty()):  # a program with only a window has none
        return items
    from rich.console import Console
    from rich.progress import track

    return track(items, label, total, console=Console(stderr=True), transient=True)


def obey_console() -> None:
    """If the console started this command, report to it, and stop as for Ctrl+C once it cancels.

    It cancels by making a file, since Windows has no signal that lets a process tidy up.
    """
    global _for_console
    if not (name := os.environ.pop(CANCEL_FILE, None)):
        return
    _for_console = True

    def watch() -> None:
        while not Path(name).exists():
            time.sleep(0.1)
        _thread.interrupt_main()

    signal.signal(signal.SIGINT, signal.default_int_handler)  # a program started in the background ignores it
    threading.Thread(target=watch, daemon=True).start()


def _as_lines(items: Iterable[T], label: str, total: int) -> Iterator[T]:
    def say(done: int) -> None:
        sys.stderr.write(f"{MARK}{done} {total} {label}\n")

    say(0)
    for done, item in enumerate(items, 1):
        say(done)
        yield item
