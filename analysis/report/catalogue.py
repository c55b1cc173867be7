"""What the report's modules declare. A new module is found without being listed anywhere."""

from functools import cache
from importlib import import_module
from pkgutil import walk_packages
from typing import Any, Literal

from .. import report


@cache
def declared(name: Literal["DRAWINGS", "TABLES", "COLUMNS"]) -> dict[str, Any]:
    """The entries of every mapping of this name."""
    modules = (import_module(each.name) for each in walk_packages(report.__path__, f"{report.__name__}."))
    return {key: value for module in modules for key, value in getattr(module, name, {}).items()}
