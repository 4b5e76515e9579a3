"""The lessons' equations: one plain class for each model, as in lesson 7.

In an index or a shape, `...` stands for any leading axes of θ, so the same lines run one start
or thousands. Nothing here checks its input: the public classes in api/ do that.
"""
