"""The start from which each user's model was last fitted, for `explore(model)` with no start.

This is emlib's only record about an object that it does not own. An entry goes with its model.
"""

import copy
import weakref

_starts_by_id: dict[int, object] = {}  # by id, since a user's class need not be hashable


def record_start(model: object, start: object) -> None:
    if id(model) not in _starts_by_id:
        try:
            weakref.finalize(model, _starts_by_id.pop, id(model))
        except TypeError:  # a class with __slots__ has no weak references
            return
    _starts_by_id[id(model)] = copy.deepcopy(start)


def get_last_start(model: object) -> object:
    return _starts_by_id.get(id(model))
