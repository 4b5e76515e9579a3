"""Write a file atomically, and back up the existing file if its content must not be lost."""

from collections.abc import Callable
from pathlib import Path


def write_atomically(
    path: Path, content: bytes, can_overwrite: Callable[[bytes], bool]
) -> Path | None:
    """Write `content` to `path`, and return the path of the backup, or None if none was made.

    An existing file is backed up by renaming, unless `can_overwrite(its_content)` is true.
    """
    temporary_path = path.with_name(f".{path.name}.draft")
    temporary_path.write_bytes(content)
    backup_path = None
    try:
        if path.exists() and not can_overwrite(path.read_bytes()):
            backup_path = _find_unused_backup_path(path)
            path.rename(backup_path)
        temporary_path.replace(path)
    finally:
        temporary_path.unlink(missing_ok=True)
    return backup_path


def _find_unused_backup_path(path: Path) -> Path:
    number = 1
    while True:
        backup_path = path.with_stem(f"{path.stem}-earlier-{number}")
        if not backup_path.exists():
            return backup_path
        number += 1
