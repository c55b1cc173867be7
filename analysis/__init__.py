"""The statistics and models, for use on any table or images."""

from .autoassociator import Autoassociator
from .canonical import canonical_correlation
from .components import principal_components, varimax
from .gcm import fit_gcm
from .mds import fit_mds
from .roc import fit_roc
from .signal_detection import signal_detection

__all__ = [
    "Autoassociator",
    "canonical_correlation",
    "fit_gcm",
    "fit_mds",
    "fit_roc",
    "principal_components",
    "signal_detection",
    "varimax",
]
