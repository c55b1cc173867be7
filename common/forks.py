"""Unlike jobs at the same time, in copies of this process, which have nothing to import or to be sent."""

import gc
import io
import multiprocessing
import os
import pickle
import sys
import traceback
import warnings
from collections.abc import Callable, Sequence
from contextlib import ExitStack, redirect_stderr
from contextvars import Context
from multiprocessing.connection import Connection
from typing import Any

from .errors import FacespaceError


def free_cores() -> int:
    """Windows cannot fork, and macOS cannot do so safely."""
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return 1


def side_by_side(jobs: Sequence[Callable[[], Any]], inherited: Sequence[object] = ()) -> list[Any]:
    """What each job gives. The last is done here, and the others' results must survive pickling.

    A result may hold large things that are `inherited` from this process. They come back as the originals.

    >>> side_by_side([lambda: 1, lambda: 2])
    [1, 2]
    """
    if len(jobs) < 2 or free_cores() < 2:
        return [job() for job in jobs]
    with ExitStack() as copies:
        gc.freeze()  # or a collection in any process would walk, and so copy, all that they share
        copies.callback(gc.unfreeze)
        pipes = [_start(job, inherited, copies) for job in jobs[:-1]]
        last = jobs[-1]()
        return [*(_collect(pipe, inherited) for pipe in pipes), last]


def pickled(value: object, inherited: Sequence[object]) -> bytes:
    places = {id(each): place for place, each in enumerate(inherited)}

    class Sender(pickle.Pickler):
        def persistent_id(self, obj: object) -> int | None:
            return places.get(id(obj))

    Sender(file := io.BytesIO(), pickle.HIGHEST_PROTOCOL).dump(value)
    return file.getvalue()


def unpickled(content: bytes, inherited: Sequence[object]) -> Any:
    class Receiver(pickle.Unpickler):
        def persistent_load(self, pid: int) -> object:
            return inherited[pid]

    return Receiver(io.BytesIO(content)).load()


def _start(job: Callable[[], Any], inherited: Sequence[object], copies: ExitStack) -> Connection:
    fork: Any = multiprocessing.get_context("fork")
    ours, theirs = fork.Pipe(duplex=False)
    copy = fork.Process(target=_work, args=(job, inherited, ours, theirs))
    with theirs, warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)  # of the libraries' idle threads
        copy.start()
    for ending in ours.close, copy.join, copy.kill:
        copies.callback(ending)
    return ours


def _work(job: Callable[[], Any], inherited: Sequence[object], unused: Connection, pipe: Connection) -> None:
    """With no workers of its own, and no progress bar to cross that of the process that waits."""
    unused.close()  # or it would wait for ever to send, if that process were killed
    with redirect_stderr(said := io.StringIO()):
        try:
            outcome = Context().run(job)
        except BaseException as error:
            error.add_note(traceback.format_exc())
            outcome = error
        pipe.send_bytes(pickled((outcome, said.getvalue()), inherited))


def _collect(pipe: Connection, inherited: Sequence[object]) -> Any:
    try:
        outcome, said = unpickled(pipe.recv_bytes(), inherited)
    except EOFError as error:
        raise FacespaceError(
            "A part of the work stopped without a result. Memory may have run out."
        ) from error
    sys.stderr.write(said)
    if isinstance(outcome, BaseException):
        raise outcome
    return outcome
