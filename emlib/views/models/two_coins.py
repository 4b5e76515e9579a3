"""Views of TwoCoins."""

from functools import partial

from matplotlib.axes import Axes

from ...api.two_coins import TwoCoins
from ...i18n import translate_message
from ...validation.toss_parser import describe_set_lengths
from .. import dispatch
from ..canvas import Canvas
from ..explorers import two_coins
from ..explorers.coins import create_coin_explorer
from ..model_plots.histogram import create_heads_histogram

dispatch.create_explorer.register(TwoCoins, create_coin_explorer)


@dispatch.create_model_plot.register
def _create_model_plot(model: TwoCoins, canvas: Canvas, ax: Axes) -> dispatch.DrawTheta:
    return create_heads_histogram(model, canvas, ax, "heads")


@dispatch.get_coin_views.register
def _get_coin_views(model: TwoCoins) -> dispatch.CoinViews:
    return dispatch.CoinViews(
        create_sliders=two_coins.create_start_sliders,
        presets=two_coins.PRESETS,
        colours=two_coins.COLOURS,
        create_scene=partial(two_coins.create_scene, model),
        describe_data=partial(_describe_data, model),
    )


def _describe_data(model: TwoCoins) -> str:
    set_lengths = model.tosses.astype(int).tolist()
    return translate_message("Read {sets}.", sets=describe_set_lengths(set_lengths))
