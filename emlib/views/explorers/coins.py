"""The explorer for TwoCoins and ThreeCoins, each of which registers its own scene and sliders."""

from collections.abc import Mapping

from ...api.interface import ModelInterface
from ..dispatch import get_coin_views
from ..explorer import Explorer
from ..runs import parse_start_entries


def create_coin_explorer(
    model: ModelInterface, start: object, presets: Mapping[str, object]
) -> Explorer:
    views = get_coin_views(model)
    preset_values = {label: parse_start_entries(model, theta) for label, theta in presets.items()}
    sliders = views.create_sliders(**parse_start_entries(model, start))
    return Explorer(views.create_scene, sliders, preset_values or views.presets)
