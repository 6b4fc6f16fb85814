"""Plans a filter on a worker at each of two addresses, and then times the best candidates.

test_dask_link.py runs it as `two_hosts.py HERE THERE THERES_NAMESPACE`, in HERE's namespace.
"""

import json
import subprocess
import sys
import time
from typing import Any

import dask.array as da
import numpy as np
from distributed import Client, LocalCluster, wait

import clplace
from clplace import ndimage
from clplace.dask import plan

SHAPE = (2048, 2048)
CHUNKS = 512
WEIGHTS = np.random.default_rng(1).random((101, 101))


def work(cells: Any) -> Any:
    return ndimage.correlate(cells, WEIGHTS)


def seconds_for(client: Client, chunks: tuple[int, ...]) -> float:
    cells = client.persist(da.random.default_rng(1).random(SHAPE, "f4", chunks=chunks))
    wait(cells)
    start = time.perf_counter()
    wait(client.persist(work(cells)))
    return time.perf_counter() - start


def compare(client: Client) -> None:
    client.wait_for_workers(2, timeout=120)
    client.submit(clplace.calibrate, seconds=3).result()  # The workers share their cache.
    found = plan(client, da.zeros(SHAPE, dtype="f4", chunks=CHUNKS), work)
    print(found, file=sys.stderr)
    client.run(lambda: work(np.zeros((CHUNKS, CHUNKS), "f4")).shape)  # This builds the programs.
    rows = [
        (each.chunks, each.seconds, min(seconds_for(client, each.chunks) for _ in range(2)))
        for each in found.candidates[:3]
    ]
    print(json.dumps(rows))


def main(here: str, there: str, namespace: str) -> None:
    quiet = {"dashboard": False, "dashboard_address": f"{here}:0"}
    with (
        LocalCluster(n_workers=0, host=here, dashboard_address=None, scheduler_kwargs=quiet) as own,
        Client(own) as client,
    ):
        command = [sys.executable, "-m", "distributed.cli.dask_worker", own.scheduler_address]
        command += ["--nthreads=1", "--no-nanny", "--no-dashboard", "--death-timeout=60"]
        workers = [
            subprocess.Popen([*entry, *command, f"--host={host}"], stderr=subprocess.DEVNULL)
            for entry, host in (([], here), (["ip", "netns", "exec", namespace], there))
        ]
        try:
            compare(client)
        finally:
            for worker in workers:
                worker.terminate()
                worker.wait()


if __name__ == "__main__":
    main(*sys.argv[1:])
