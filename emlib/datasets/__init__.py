"""The published data sets. Each is a small CSV file in this directory; nothing is downloaded."""

from pathlib import Path
from typing import Any

import numpy as np

from ..numerics import Array

FOLDER = Path(__file__).parent


def _read_dataset(name: str, **options: Any) -> Array:
    return np.genfromtxt(FOLDER / f"{name}.csv", delimiter=",", skip_header=1, **options)


def two_coins() -> str:
    """Five sets of ten tosses, one set a line (Do & Batzoglou, 2008)."""
    return "\n".join(_read_dataset("two_coins", usecols=1, dtype=str))


def three_coins() -> Array:
    """Ten tosses, 1 for heads (Li Hang, 2012, Statistical Learning Methods, chapter 9)."""
    return _read_dataset("three_coins", dtype=int)


def maize() -> Array:
    """Fifteen differences in plant height (Darwin, 1876), as in Li Hang's exercise 9.3."""
    return _read_dataset("lihang_ex9_3")


def linkage() -> Array:
    """Counts of 197 animals in four classes (Dempster, Laird & Rubin, 1977)."""
    return _read_dataset("linkage", usecols=1, dtype=int)


def death_notices() -> tuple[Array, Array]:
    """Notices in a day's Times, and on how many days each number was seen (Hasselblad, 1969)."""
    deaths, days = _read_dataset("london_deaths", dtype=int).T
    return deaths, days


def faithful() -> Array:
    """Old Faithful's eruptions and waits, in minutes (Azzalini & Bowman, 1990; Härdle, 1991)."""
    return _read_dataset("faithful")


def peppered_moths() -> Array:
    """Counts of carbonaria, insularia and typica (Givens & Hoeting, 2005)."""
    return _read_dataset("peppered_moths", usecols=1, dtype=int)


def airquality() -> Array:
    """Ozone, Solar.R, Wind and Temp in New York, NaN where missing (Chambers et al., 1983)."""
    return _read_dataset("airquality", usecols=range(4))


def murray() -> Array:
    """Twelve pairs, eight of them half missing (Murray, 1977)."""
    return _read_dataset("murray")


def earthquakes() -> tuple[Array, Array]:
    """Years, and their earthquakes of magnitude 7 and over (USGS; Zucchini & MacDonald, 2009)."""
    years, counts = _read_dataset("earthquakes", dtype=int).T
    return years, counts


def carcinoma() -> Array:
    """Seven pathologists' ratings of 118 slides, 1 for carcinoma (Agresti, 2002)."""
    return _read_dataset("carcinoma", dtype=int)


def digits() -> tuple[Array, Array]:
    """1,797 handwritten digits: 8 × 8 pixel intensities from 0 to 16, and their labels.

    From Alpaydin & Kaynak (1998), Optical Recognition of Handwritten Digits, UCI Machine Learning
    Repository, under the licence CC BY 4.0. This is their test set, with the labels in column 0.
    """
    table = np.loadtxt(FOLDER / "digits.csv", int, delimiter=",", skiprows=1)
    return table[:, 1:], table[:, 0]
