"""One file for each model family, which registers it with the functions in dispatch.py."""

import importlib
import pkgutil


def register_model_views() -> None:
    """Import every module of this package, so that adding a model family takes only one file."""
    for module in pkgutil.iter_modules(__path__):
        importlib.import_module(f"{__name__}.{module.name}")
