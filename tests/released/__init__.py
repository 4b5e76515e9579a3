"""What each release published or wrote to disk must keep working.

A directory holds the records of one release, and is named for its commit. Never edit a record.

- aa8e1ae (version 0.1): its lessons' code cells and its docs' examples. result-1.csv is the result
  file that its lesson 09 wrote; tests/io/ opens it.
- b05562a: written by `python -m tests.released.record b05562a`, with a checkout of that commit on
  PYTHONPATH, so that every number and file comes from that commit's code. See record.py.
"""

import json
from pathlib import Path

RECORDS_DIRECTORY = Path(__file__).parent


def find_records(file_name):
    """Map the commit of each release that has the record `file_name` to the record's path."""
    return {path.parent.name: path for path in sorted(RECORDS_DIRECTORY.glob(f"*/{file_name}"))}


def read_json(path):
    return json.loads(path.read_text(encoding="utf-8"))


def read_json_lines(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
