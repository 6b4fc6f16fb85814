"""The plan for two hosts, which are network namespaces that only a veth pair joins.

It needs root, iproute2 and two idle cores, so only CLPLACE_TEST_NAMESPACES=1 runs it.
"""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

import pytest

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not os.environ.get("CLPLACE_TEST_NAMESPACES"), reason="it is opt-in"),
]

HOSTS = {f"clplace-{os.getpid()}-{number}": f"192.0.2.{number}" for number in (1, 2)}
HERE, THERE = HOSTS


def run(command: str) -> None:
    subprocess.run(command.split(), check=True)


@pytest.fixture
def hosts() -> Iterator[None]:
    with ExitStack() as removals:
        for name in HOSTS:
            run(f"ip netns add {name}")
            removals.callback(run, f"ip netns delete {name}")  # The pair goes with it.
        run(f"ip -n {HERE} link add wire type veth peer name wire netns {THERE}")
        for name, address in HOSTS.items():
            run(f"ip -n {name} address add {address}/24 dev wire")
            run(f"ip -n {name} link set wire up")
            run(f"ip -n {name} link set lo up")
        yield


@pytest.mark.usefixtures("hosts")
@pytest.mark.parametrize(("megabits", "is_cut"), [(3, False), (1000, True)])
def test_the_plan_picks_the_faster_chunking(tmp_path: Path, megabits: int, is_cut: bool) -> None:
    """A second host saves half of the work, which is worth its halo only over a fast link."""
    rate = f"{megabits}mbit"
    for name in HOSTS:
        run(f"tc -n {name} qdisc add dev wire root tbf rate {rate} burst 4kb latency 500ms")
    script = [sys.executable, str(Path(__file__).with_name("two_hosts.py"))]
    settings = {
        "POCL_MAX_PTHREAD_COUNT": "1",
        "CLPLACE_CACHE_DIR": str(tmp_path),
        "DASK_TEMPORARY_DIRECTORY": str(tmp_path),
        # Dask would take the link for a fast one, and send whole chunks over it.
        "DASK_DISTRIBUTED__SCHEDULER__BANDWIDTH": str(megabits * 10**6 // 8),
    }
    printed = subprocess.check_output(
        ["ip", "netns", "exec", HERE, *script, *HOSTS.values(), THERE],
        env={**os.environ, **settings},
    )
    rows = json.loads(printed)
    for chunks, predicted, measured in rows:
        print(f"{rate} {chunks}: predicted {predicted:.3f} s, measured {measured:.3f} s")
    chunks, _, seconds = rows[0]
    assert (chunks != [2048, 2048]) == is_cut
    assert seconds <= 1.1 * min(measured for _, _, measured in rows)
