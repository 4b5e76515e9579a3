"""Views of ThreeCoins."""

from functools import partial

import numpy as np
from matplotlib.axes import Axes

from ...api.three_coins import ThreeCoins
from ...i18n import translate_message
from .. import dispatch
from ..canvas import Canvas
from ..explorers import three_coins
from ..explorers.coins import create_coin_explorer
from ..model_plots.histogram import Histogram

dispatch.create_explorer.register(ThreeCoins, create_coin_explorer)


@dispatch.create_model_plot.register
def _create_model_plot(model: ThreeCoins, canvas: Canvas, ax: Axes) -> dispatch.DrawTheta:
    return Histogram(model, canvas, ax, model.y, np.array([0.0, 1.0]), "heads").draw_theta


@dispatch.get_coin_views.register
def _get_coin_views(model: ThreeCoins) -> dispatch.CoinViews:
    return dispatch.CoinViews(
        create_sliders=three_coins.create_start_sliders,
        presets=three_coins.PRESETS,
        colours=three_coins.COLOURS,
        create_scene=partial(three_coins.create_scene, model),
        describe_data=partial(_describe_data, model),
    )


def _describe_data(model: ThreeCoins) -> str:
    return translate_message("Read {n:,} single tosses.", n=model.n)
