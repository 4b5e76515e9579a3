"""Record the calls that code makes to `emlib.fit`, `emlib.sweep` and `emlib.compare`.

This module uses only emlib's public names, so that it also runs against a released version.
"""

import contextlib
from typing import Any, NamedTuple
from unittest import mock

import emlib


class FitCall(NamedTuple):
    function_name: str
    args: tuple
    kwargs: dict
    result: Any


@contextlib.contextmanager
def record_fit_calls():
    """Yield a list that gains a FitCall whenever one of the three functions returns."""
    calls = []

    def wrap_function(function_name):
        function = getattr(emlib, function_name)

        def call_and_record(*args, **kwargs):
            result = function(*args, **kwargs)
            calls.append(FitCall(function_name, args, kwargs, result))
            return result

        return call_and_record

    wrappers = {name: wrap_function(name) for name in ("fit", "sweep", "compare")}
    with mock.patch.multiple(emlib, **wrappers):
        yield calls
