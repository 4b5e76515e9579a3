"""Write the handouts: python -m tools.handouts [--no-solutions] [output_directory]"""

import argparse
from pathlib import Path

from ..paths import CHINESE_LESSONS, ENGLISH_LESSONS, ROOT
from .site import build_site


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output_directory", nargs="?", type=Path, default=ROOT / "handouts")
    parser.add_argument("--no-solutions", dest="include_solutions", action="store_false")
    options = parser.parse_args()
    lesson_paths = ENGLISH_LESSONS + CHINESE_LESSONS
    build_site(lesson_paths, options.output_directory, options.include_solutions)
    print("open", options.output_directory / "index.html")


if __name__ == "__main__":
    main()
