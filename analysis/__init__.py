"""The whole analysis as one call, and the models for use on any table or images."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .models.autoassociator import Autoassociator
    from .models.canonical import canonical_correlation
    from .models.gcm import fit_gcm
    from .models.mds import fit_mds
    from .models.pca import principal_components, varimax
    from .models.roc import fit_roc
    from .models.signal_detection import signal_detection
    from .pipeline import analyze

__all__ = [
    "Autoassociator",
    "analyze",
    "canonical_correlation",
    "fit_gcm",
    "fit_mds",
    "fit_roc",
    "principal_components",
    "signal_detection",
    "varimax",
]
_MODULES = {
    "Autoassociator": ".models.autoassociator",
    "analyze": ".pipeline",
    "canonical_correlation": ".models.canonical",
    "fit_gcm": ".models.gcm",
    "fit_mds": ".models.mds",
    "fit_roc": ".models.roc",
    "principal_components": ".models.pca",
    "signal_detection": ".models.signal_detection",
    "varimax": ".models.pca",
}


def __getattr__(name: str) -> Any:
    """Each is imported on first use, so that a command that needs one module does not wait for them all."""
    if name not in _MODULES:
        raise AttributeError(f"module '{__name__}' has no attribute '{name}'")
    return getattr(import_module(_MODULES[name], __name__), name)
