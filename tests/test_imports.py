"""What `import emlib` loads."""

import subprocess
import sys


def test_importing_emlib_loads_only_numpy():
    code = "import emlib, sys; print(*sys.modules)"
    module_names = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert "numpy" in module_names
    assert module_names.isdisjoint({"matplotlib", "ipywidgets", "pandas", "scipy", "PIL"})
