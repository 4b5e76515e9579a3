"""The explorer for a Bernoulli mixture of square binary images, such as digits."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from ...api.binomial import BinomialMixture
from ...fitting.result import Fit
from ...numerics import Array
from .. import panels
from ..canvas import Canvas
from ..explorer import Explorer, Scene
from ..image_grid import compute_image_size, create_image_grid
from ..runs import run_fixed_steps
from ..sliders import slider

STEP_COUNT = 30
COLUMN_COUNT = 5
ROW_COUNT = 2


def emerging(x: Array, start: Callable[[int, int], object], labels: Array) -> Explorer:
    """Fit k components to the images `x` from `start(k, seed)`. Only the status uses `labels`."""
    image_size = compute_image_size(x.shape[1])
    distinct_labels = np.unique(labels)
    has_label = labels == distinct_labels[:, None]

    @lru_cache
    def create_model(k: int) -> BinomialMixture:
        return BinomialMixture(x, 1, k)

    @lru_cache(1)  # playback redraws the same run
    def run_fit(k: int, seed: int) -> Fit:
        return run_fixed_steps(create_model(k), start(k, seed), STEP_COUNT)

    def format_component_labels(r: Array) -> str:
        majority_labels = distinct_labels[(has_label @ r).argmax(0)]
        missing_labels = np.setdiff1d(distinct_labels, majority_labels)
        text = f"<br>The commonest label in each: <b>{_join_labels(majority_labels)}</b>."
        if len(missing_labels):
            text += f" None for {_join_labels(missing_labels)}."
        return text

    def create_scene() -> Scene:
        canvas = Canvas(
            "Left: each component's chances of ink, from 0 in white to 1 in black, in reading "
            f"order. Right: the log-likelihood, over {STEP_COUNT} iterations.",
            (2.7, 1),
            height=2.9,
        )
        image_ax, loglik_ax = canvas.axes
        image_panel_right = canvas.panel_edges[1] / canvas.size[0]
        image_ax.set_position((0.01, 0.04, image_panel_right - 0.01, 0.88))
        draw_images = create_image_grid(canvas, image_ax, image_size, COLUMN_COUNT, ROW_COUNT)
        draw_logliks = panels.create_loglik_plot(canvas, loglik_ax)

        def draw_frame(k: float, seed: float) -> str:
            fit = run_fit(round(k), round(seed))
            t = canvas.select_iteration(fit.iterations)
            theta = fit.path[t]
            draw_images(theta.p)
            draw_logliks(fit.logliks)
            status = f"Iteration {t}: log-likelihood <b>{fit.logliks[t]:.1f}</b>."
            if t > 0:
                status += format_component_labels(fit.model.e_step(theta))
            return status

        return canvas, draw_frame

    controls = {
        "k": slider("k", 10, 1, COLUMN_COUNT * ROW_COUNT, 1),
        "seed": slider("seed", 0, 0, 20, 1),
    }
    presets = {"Seed 1": {"seed": 1}, "Seed 5": {"seed": 5}, "Three pictures": {"k": 3}}
    return Explorer(create_scene, controls, presets)


def _join_labels(labels: Array) -> str:
    return ", ".join(map(str, labels))
