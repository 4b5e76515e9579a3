"""JupyterHub settings that the course requires with any spawner. See docs/serving.md."""

# JupyterHub defines `c`. The Kubernetes chart runs this file with a different `get_config`.
# ruff: noqa: F821

c.Spawner.cmd = ["jupyterhub-singleuser"]  # the image's default command does not connect to a hub
c.Spawner.default_url = "/lab/tree/notebooks/00-start-here.ipynb"
c.Spawner.mem_limit = "1G"
c.Spawner.http_timeout = 120  # seconds; servers start slowly when many students log in together
