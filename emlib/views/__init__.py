"""Plots and explorers: the only part of emlib that imports matplotlib or ipywidgets.

The modules here are the widget mechanism and the shared plots. explorers/ has one file for each
explorer. models/ has one file for each model family, which registers it with dispatch.py.
"""

from collections.abc import Mapping

from ..api.custom_model import adapt_model
from ..api.interface import Model
from ..api.start_registry import get_last_start
from ..fitting.result import Fit
from .dispatch import create_explorer
from .explorer import Explorer
from .explorers.alternative_step import rival
from .explorers.basins import maps
from .explorers.coordinate_ascent import ascent
from .explorers.digits import emerging
from .explorers.encoder import encoder
from .explorers.gradient_ascent import gradient_ascent
from .explorers.lower_bound import bound
from .explorers.mean_field import mean_field
from .explorers.monte_carlo import noisy
from .explorers.more_tosses import more_tosses
from .explorers.squarem import race
from .explorers.start_to_finish import start_to_finish
from .explorers.stepper import stepper
from .explorers.two_answers import two_answers
from .explorers.typed_tosses import your_tosses
from .listings import beside
from .models import register_model_views
from .sliders import slider
from .static_plots import histograms, images, picture

__all__ = [
    "Explorer",
    "ascent",
    "beside",
    "bound",
    "emerging",
    "encoder",
    "explore",
    "gradient_ascent",
    "histograms",
    "images",
    "maps",
    "mean_field",
    "more_tosses",
    "noisy",
    "picture",
    "race",
    "rival",
    "slider",
    "start_to_finish",
    "stepper",
    "two_answers",
    "your_tosses",
]

register_model_views()


def explore(model: Model | Fit, start: object, presets: Mapping[str, object]) -> Explorer:
    """Return the explorer that is registered for `model`, or for the model of a fit."""
    if isinstance(model, Fit):
        if start is None:
            start = model.path[0]
        model = model.model
    if start is None:
        start = get_last_start(model)
    return create_explorer(adapt_model(model, start), start, presets)
