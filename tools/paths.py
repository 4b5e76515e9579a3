"""Paths in the repository, for the tools, the tests and the benchmarks."""

from pathlib import Path

ROOT = Path(__file__).parent.parent
NOTEBOOK_DIRECTORY = ROOT / "notebooks"
ENGLISH_LESSONS = sorted(NOTEBOOK_DIRECTORY.glob("[0-9]*.ipynb"))
CHINESE_LESSONS = sorted(NOTEBOOK_DIRECTORY.glob("zh/[0-9]*.ipynb"))
