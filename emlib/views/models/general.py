"""Views of a model that has no file of its own here, such as a user's class."""

from .. import dispatch
from ..explorers.general import create_general_explorer

dispatch.create_explorer.register(object, create_general_explorer)
