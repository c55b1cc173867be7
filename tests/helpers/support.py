"""What the tests and benchmarks share: small studies, the command, and a technician's hands under Xvfb."""

import csv
import io
import os
import subprocess
import sys
import time
from contextlib import chdir, contextmanager
from unittest.mock import patch

import pytest
import yaml
from PIL import ImageGrab
from warm_start import WarmProcess

from facespace.cli import main
from facespace.data.recording.session import read_events

COMMAND = [sys.executable, "-P", "-m", "facespace.cli"]


def facespace(*arguments, cwd, check=True, input=""):
    """Run the command in this process, which spares its start-up."""
    out, errors = (io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True) for _ in range(2))
    replaced = {"argv": ["facespace", *map(str, arguments)], "stdin": io.StringIO(input)}
    with (
        chdir(cwd),
        patch.multiple(sys, stdout=out, stderr=errors, **replaced),
        pytest.raises(SystemExit) as end,
    ):
        main()
    code, message = (1, end.value.code) if isinstance(end.value.code, str) else (end.value.code, "")
    said = (stream.buffer.getvalue().decode() for stream in (out, errors))
    done = subprocess.CompletedProcess(arguments, code, next(said), next(said) + message)
    assert code == 0 or not check, done.stderr
    return done


def edit(file, **changes):
    """Change settings in a YAML file."""
    values = yaml.load(file.read_text(encoding="utf-8"), yaml.BaseLoader)

    def without_blanks(part):
        if isinstance(part, dict):
            return {key: without_blanks(value) for key, value in part.items() if value != ""}
        return part

    file.write_text(yaml.safe_dump(without_blanks(values) | changes, allow_unicode=True), encoding="utf-8")


def rows_of(file, delimiter=","):
    with file.open(encoding="utf-8", newline="") as stream:
        return list(csv.DictReader(stream, delimiter=delimiter))


def wait_for(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.01)
    return result


class Desk:
    """A virtual screen, with real X key presses and clicks."""

    def __init__(self, name, size):
        self.name, self.size = name, size
        self.environment = os.environ | {"DISPLAY": name, "QT_QPA_PLATFORM": "xcb"}
        self.processes, self.connections = [], []

    def start(self, *arguments, cwd, command=COMMAND):
        process = subprocess.Popen(
            [*command, *map(str, arguments)],
            cwd=cwd,
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        self.processes.append(process)
        return process

    def start_warm(self, *arguments, cwd):
        self.processes.append(process := WarmProcess([*map(str, arguments)], cwd, self.environment))
        return process

    def xdotool(self, *arguments):
        command = ["xdotool", *map(str, arguments)]
        return subprocess.run(command, env=self.environment, capture_output=True, text=True).stdout

    def key(self, key):
        """A tap with no time between going down and coming up."""
        self.xdotool("key", "--delay", 0, key)

    def click(self, x, y):
        self.xdotool("mousemove", x, y, "click", "--delay", 0, 1)

    def close_window(self):
        """As a window manager does when its close button is clicked."""
        from Xlib import display, protocol

        server = display.Display(self.name)
        window = server.create_resource_object("window", int(self.xdotool("search", "--name", "^facespace$")))
        request = (32, [server.intern_atom("WM_DELETE_WINDOW"), 0, 0, 0, 0])
        window.send_event(
            protocol.event.ClientMessage(
                window=window, client_type=server.intern_atom("WM_PROTOCOLS"), data=request
            )
        )
        server.sync()
        server.close()

    def start_window_manager(self):
        self.start(cwd=None, command=["openbox", "--sm-disable"])
        wait_for(lambda: self.xdotool("get_num_desktops"))

    def open_other_window(self):
        """Another program's window, which takes the focus. It closes with the desk."""
        from Xlib import X, display

        server = display.Display(self.name)
        self.connections.append(server)
        window = server.screen().root.create_window(0, 0, 200, 120, 0, X.CopyFromParent, background_pixel=0)
        window.map()
        wait_for(lambda: window.get_attributes().map_state == X.IsViewable)
        window.set_input_focus(X.RevertToParent, X.CurrentTime)
        server.sync()

    def screenshot(self):
        return ImageGrab.grab(xdisplay=self.name)


@contextmanager
def open_desk(width=1280, height=720):
    reading, writing = os.pipe()
    screen = ["-screen", "0", f"{width}x{height}x24", "-nolisten", "tcp", "-noreset"]
    server = subprocess.Popen(
        ["Xvfb", "-displayfd", str(writing), *screen], pass_fds=[writing], stderr=subprocess.DEVNULL
    )
    os.close(writing)
    with os.fdopen(reading) as number:
        desk = Desk(f":{number.readline().strip()}", (width, height))
    try:
        yield desk
    finally:
        for connection in desk.connections:
            connection.close()
        for process in desk.processes:
            process.kill()
            process.wait()
            process.stdout.close()
        server.terminate()
        server.wait()


class Record:
    """A session's files, watched while it runs."""

    def __init__(self, study, protocol, participant, kind="real"):
        self._folder, self._pattern = study / "data" / kind, f"{participant}~{protocol}~*.json"

    @property
    def exists(self):
        return any(self._folder.glob(self._pattern))

    def file(self, suffix):
        return wait_for(lambda: next(self._folder.glob(self._pattern), None)).with_suffix(suffix)

    @property
    def rows(self):
        return rows_of(self.file(".csv")) if self.file(".csv").exists() else []

    @property
    def events(self):
        return read_events(self.file(".jsonl"))


def why(status):
    """Why a session was left out, in a word. It is empty for one that was included."""
    return status.exclusion.name.lower() if status.exclusion else ""
