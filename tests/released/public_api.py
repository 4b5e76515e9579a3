"""Inspect emlib's public objects, both to record a release and to test against the record."""

import inspect

import emlib
from emlib import datasets, exercises, views


def create_public_objects():
    """Return the public modules, and an instance of each type that a user's code receives."""
    coins = emlib.TwoCoins([5, 9, 8, 4, 7], 10)
    fit = emlib.fit(coins, (0.6, 0.5))
    values = [0, 1, 2, 10, 11, 12]
    return {
        "emlib": emlib,
        "datasets": datasets,
        "exercises": exercises,
        "views": views,
        "TwoCoins": coins,
        "ThreeCoins": emlib.ThreeCoins([1, 1, 0]),
        "BinomialMixture": emlib.BinomialMixture(values, 15, 2),
        "PoissonMixture": emlib.PoissonMixture(values, 2),
        "GaussianMixture": emlib.GaussianMixture(values, 2),
        "MissingNormal": emlib.MissingNormal(values),
        "PoissonHMM": emlib.PoissonHMM(values, 2),
        "CoinHMM": emlib.CoinHMM([1, 1, 1, 1, 0, 0, 0, 0], 2),
        "Linkage": emlib.Linkage(datasets.linkage()),
        "fit": fit,
        "sweep": emlib.sweep(coins, [(0.6, 0.5)]),
        "comparison": emlib.compare(lambda k: emlib.PoissonMixture(values, k), [1]),
        "sheet": emlib.Sheet(datasets.FOLDER / "faithful.csv", ["waiting"]),
        "explorer": emlib.explore(coins),
        "picture": views.picture(fit),
    }


def get_theta_fields(model):
    return list(emlib.fit(model).theta._fields)


def describe_parameters(function):
    """Map each parameter's name to its position and the repr of its default, where it has them."""
    descriptions = {}
    for index, parameter in enumerate(inspect.signature(function).parameters.values()):
        if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            continue
        description = {}
        if parameter.kind != parameter.KEYWORD_ONLY:
            description["position"] = index
        if parameter.default is not parameter.empty:
            description["default"] = repr(parameter.default)
        descriptions[parameter.name] = description
    return descriptions


def count_required_parameters(function):
    descriptions = describe_parameters(function).values()
    return sum("default" not in description for description in descriptions)
