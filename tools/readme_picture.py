"""Record the README's GIF of a drag in the two-coin explorer: python -m tools.readme_picture"""

import numpy as np

import emlib

from .paths import ROOT

FRAME_COUNT = 48


def main():
    angles = np.linspace(0, 2 * np.pi, FRAME_COUNT)
    ellipse = np.column_stack([0.42 + 0.3 * np.cos(angles), 0.45 + 0.36 * np.sin(angles)])
    frames = [{"a": a, "b": b} for a, b in ellipse.round(2)]
    explorer = emlib.explore(emlib.TwoCoins([5, 9, 8, 4, 7], 10))
    explorer.save(ROOT / "docs/explorer.gif", frames)


if __name__ == "__main__":
    main()
