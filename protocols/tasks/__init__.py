"""The tasks: facespace's own, and those that other packages declare."""

from functools import cache
from importlib.metadata import entry_points

from ...common.errors import FacespaceError, suggest
from .choice import CHOICE
from .declaration import Task
from .matching import MATCHING
from .naming import NAMING
from .rating import RATING
from .recognition import RECOGNITION
from .similarity import SIMILARITY


@cache
def all_tasks() -> dict[str, Task]:
    added = [entry.load() for entry in entry_points(group="facespace.tasks")]
    tasks = {}
    own = RECOGNITION, RATING, SIMILARITY, NAMING, CHOICE, MATCHING
    for task in *own, *sorted(added, key=lambda task: task.name):
        if tasks.setdefault(task.name, task) is not task:
            raise FacespaceError(f"Two installed packages declare the task '{task.name}'. Uninstall one.")
    return tasks


def task_named(name: str) -> Task:
    if name not in all_tasks():
        raise FacespaceError(f"'{name}' is not a task. {suggest(name, all_tasks())}")
    return all_tasks()[name]


def task_name(typed: str) -> str:
    """Validates a setting that names a task."""
    return task_named(typed.casefold()).name
