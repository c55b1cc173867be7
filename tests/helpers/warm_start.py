"""The command in a process of its own, forked from one that has the slow imports behind it.

That spares two thirds of a session's start. PsychoPy itself is imported afresh, since it opens the display.
"""

import multiprocessing
import os
import sys
from multiprocessing.connection import Connection

_IMPORTED = [
    *("bs4", "matplotlib", "openpyxl", "pytest", "requests", "scipy.interpolate", "scipy.spatial"),
    *("facespace.cli", "facespace.experiments.visits.sitting", "facespace.analysis.screening.load"),
]


def _run(arguments, cwd, environment, output):
    from facespace.cli import main

    os.environ.clear()
    os.environ.update(environment)
    os.chdir(cwd)
    for stream in 1, 2:
        os.dup2(output.fileno(), stream)
    sys.stdout = sys.stderr = os.fdopen(1, "w", encoding="utf-8")
    sys.argv[1:] = arguments
    main()


class WarmProcess:
    """With as much of Popen as the tests use."""

    def __init__(self, arguments, cwd, environment):
        context = multiprocessing.get_context("forkserver")
        context.set_forkserver_preload(_IMPORTED)
        reading, writing = os.pipe()  # a pipe, since a test limits the size of the files that it may write
        self.stdout = os.fdopen(reading, encoding="utf-8")
        with Connection(writing, readable=False) as output:
            self._process = context.Process(target=_run, args=(arguments, cwd, environment, output))
            self._process.start()
        self.pid, self.kill = self._process.pid, self._process.kill

    @property
    def returncode(self):
        return self._process.exitcode

    def poll(self):
        return self.returncode

    def wait(self, timeout=None):
        self._process.join(timeout)
        assert self.returncode is not None, "it did not end"

    def send_signal(self, number):
        if self.poll() is None:
            os.kill(self.pid, number)

    def communicate(self, timeout=None):
        self.wait(timeout)
        return self.stdout.read(), None
