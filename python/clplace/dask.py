"""A worker plugin and a planner for dask.distributed. The filters take Dask arrays without them."""

import fcntl
import itertools
import socket
from pathlib import Path
from typing import IO

from distributed import Worker, WorkerPlugin

from ._chunk_plan import Chunking, Plan, plan
from ._devices import set_worker
from ._links import Link
from ._runtime import Runtime, Settings

__all__ = ["Chunking", "DevicePlugin", "Link", "Plan", "plan"]


class DevicePlugin(WorkerPlugin):
    """Gives each worker process a GPU and a limit on device memory, through set_worker().

    Register it with `client.register_plugin(DevicePlugin(memory_limit="2G"))`. The workers of a
    host are numbered from 0, and one that replaces a dead worker takes over its number.
    """

    name = "clplace"

    def __init__(self, memory_limit: str | int | None = None) -> None:
        Runtime(Settings(memory_limit=memory_limit))  # This refuses a wrong limit at the client.
        self.memory_limit = memory_limit
        self.index: int | None = None
        self._claim: IO[bytes] | None = None

    def setup(self, worker: Worker) -> None:
        self.index, self._claim = _claim_index(Path(worker.local_directory).parent)
        set_worker(self.index, memory_limit=self.memory_limit)

    def teardown(self, worker: Worker) -> None:  # noqa: ARG002
        if self._claim is not None:
            self._claim.close()
            self.index = self._claim = None
            set_worker(None)


def _claim_index(folder: Path) -> tuple[int, IO[bytes]]:
    """The lowest free number, and the locked file that holds it until the process ends.

    Workers' names need not be numbers, and their order at the scheduler changes as they come and
    go. `folder` is Dask's scratch space, which several hosts may share.
    """
    for index in itertools.count():
        claim = (folder / f"clplace-{socket.gethostname()}-{index}.lock").open("ab")
        try:
            fcntl.flock(claim, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            claim.close()
        else:
            break
    return index, claim
