"""What a new run does about an earlier one that was killed, and about damaged results."""

import atexit
import os
import shutil
import socket
from collections.abc import Iterator
from pathlib import Path

from filelock import FileLock, Timeout

from metabounds.pipeline.provenance import verified_digest

STATE = Path(".snakemake")
FINAL_RESULTS = Path("figures"), Path("results/tables")


def has_died(marker: Path) -> bool:
    """The system frees a file lock with its process. Another host's lock may be invisible."""
    if marker.stem != socket.gethostname():
        return False
    try:
        with FileLock(marker, timeout=0):
            return True
    except Timeout:
        return False


def release_stale_locks() -> None:
    """Snakemake's own locks outlive kill -9. Remove them if every run that was here has died."""
    folder = STATE.absolute() / "metabounds-runs"
    with FileLock(folder / ".guard"):
        earlier = list(folder.glob("[!.]*"))
        if earlier and all(map(has_died, earlier)):
            shutil.rmtree(STATE / "locks", ignore_errors=True)
            for marker in earlier:
                marker.unlink(missing_ok=True)
        own = folder / f"{socket.gethostname()}.{os.getpid()}"
        lock = FileLock(own, thread_local=False)
        lock.acquire()
    atexit.register(lock.release)
    atexit.register(own.unlink, missing_ok=True)


def damaged_results() -> Iterator[str]:
    """Each job checks its inputs. No job reads a final result, so those are checked here."""
    for folder in FINAL_RESULTS:
        for path in filter(Path.is_file, folder.rglob("[!.]*")):
            try:
                verified_digest(path)
            except ValueError as error:
                yield str(error)
