"""A process that is forked after its parent has computed. Each script is a process of its own."""

import textwrap

import pytest
from support import RunScript

slow = pytest.mark.slow

TWO_GPUS = "type=gpu vendor=nvidia; type=gpu vendor=nvidia"
PARENT = """
import os, signal, threading, time, warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from clplace import _forward, terrain
sys.stdout.reconfigure(line_buffering=True)
fork = multiprocessing.get_context("fork")
def lowest(number=0):
    return float(ndimage.minimum_filter(flat + number, 3).max())
def server():
    return _forward._process.started.process.pid
def in_child(function):
    child = fork.Process(target=function)
    child.start()
    child.join()
    assert child.exitcode == 0
def wait_until(is_done):
    deadline = time.monotonic() + 120
    while not is_done():
        assert time.monotonic() < deadline
        time.sleep(0.01)
def has_ended(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] == "Z"
    except (FileNotFoundError, ProcessLookupError):
        return True
def shared_memories(pid="self"):
    return Path(f"/proc/{pid}/maps").read_text().count("memfd:clplace")
def launches():
    return Path(os.environ["FAULTS_LOG"]).read_text().count("launch")
def during_a_long_call(act):
    before = launches()
    threading.Thread(target=lambda: (wait_until(lambda: launches() > before), act())).start()
    ndimage.median_filter(np.ones((6000, 6000), np.float32), 401)
lowest()
"""
SLOW_DEVICE = "type=cpu units=2 delay=300000"


def forked(script: str) -> str:
    return PARENT + textwrap.dedent(script)


def test_a_pool_gives_what_its_parent_does(run_script: RunScript) -> None:
    script = """
        dem = np.random.default_rng(1).uniform(0, 99, (150, 130)).astype("f4")
        def in_place():
            cells = dem.copy()
            ndimage.uniform_filter(cells[::2], 3, output=cells[::2])
            return cells
        calls = [
            lambda: ndimage.gaussian_filter(dem, 2),
            lambda: ndimage.gaussian_filter(dem.T, (2, 3), output="f8"),
            lambda: ndimage.gaussian_filter(dem[::-1, ::-3], 2),
            lambda: ndimage.correlate(np.broadcast_to(dem[0], dem.shape), dem[:3, :3]),
            lambda: ndimage.minimum_filter(dem[:9, :9].astype(">f4"), 3),
            lambda: ndimage.minimum_filter(dem[0, 0], 3),
            lambda: ndimage.minimum_filter(dem[:0], 3),
            lambda: ndimage.maximum_filter(np.ma.masked_less(dem, 9), 3, nan_policy="omit"),
            lambda: ndimage.binary_dilation(dem > 98, iterations=0, mask=dem > 40),
            lambda: ndimage.correlate(dem, 1j * dem[:3, :3]),
            lambda: clplace.evaluate("where(a > 50, a, b)", a=dem, b=dem[0]),
            lambda: [*terrain.compute(dem, {0: "slope", 1: "tri"}, cell_size=2).values()],
            lambda: clplace.matmul(dem, dem.T),
            lambda: clplace.matmul(dem[0], dem[1]),
            lambda: clplace.matmul(dem.T, dem, dem[:130].copy(), alpha=2, beta=3),
            in_place,
        ]
        def work(index):
            return np.ma.filled(calls[index](), -1).tolist()
        expected = list(map(work, range(len(calls))))
        with fork.Pool(2) as pool:
            results = pool.map(work, range(len(calls)))
        print([index for index, result in enumerate(results) if result != expected[index]])
    """
    assert run_script(forked(script)) == ["[]"]


@slow
def test_errors_warnings_and_the_log_arrive(
    run_script: RunScript, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setenv("HWLOC_SYNTHETIC", "pu:2")  # The warning would explain a real card.
    script = """
        def work():
            try:
                ndimage.minimum_filter(flat * np.nan, 3, output="i2")
            except ValueError as error:
                print("missing" in str(error))
            with warnings.catch_warnings(record=True) as caught:
                terrain.slope(flat)
            print(len(caught))
            ndimage.minimum_filter(flat, 3, device="cuda")
        in_child(work)
    """
    warning = "clplace WARNING fell back to cpu: there is no GPU for 'cuda'"
    assert run_script(forked(script)) == ["True", "1", warning]


@slow
def test_device_arrays_name_the_remedy(run_script: RunScript) -> None:
    script = """
        kept = clplace.to_device(flat) + 1
        def work():
            global kept
            for use in (
                lambda: kept.get(),
                lambda: kept + 1,
                lambda: clplace.to_device(flat),
                lambda: ndimage.minimum_filter(kept, 3),
                lambda: ndimage.minimum_filter(flat, 3, output=kept),
                lambda: clplace.matmul(kept, flat),
            ):
                try:
                    use()
                except clplace.ForkedError as error:
                    print('get_context("spawn")' in str(error))
            del kept
            print(lowest())
        in_child(work)
    """
    assert run_script(forked(script)) == ["True"] * 6 + ["5.0"]


@slow
def test_the_device_functions_hold_for_the_childs_calls(run_script: RunScript) -> None:
    script = """
        def used():
            lowest()
            return Path(os.environ["FAULTS_LOG"]).read_text().split()[-1]
        def work():
            clplace.empty_cache()
            print(_forward.has_server(), clplace.num_gpus(), clplace.is_gpu_active(), used())
            clplace.set_worker(1)
            print(clplace.resolve_device(), "gpu:1" in clplace.status(), used())
            clplace.disable_gpu(1)
            print(clplace.devices()[1].state, used())
            os.environ["CLPLACE_DEVICE"] = "cpu"
            clplace.set_worker(None)
            print(used())
            del os.environ["CLPLACE_DEVICE"]
            clplace.restrict_gpus(None)
            print(used())
            clplace.disable_gpu()
            clplace.empty_cache()
            print(used())
        in_child(work)
        print(used())
    """
    lines = [line for line in run_script(forked(script), TWO_GPUS) if "WARNING" not in line]
    assert lines == ["False 2 True 0", "gpu:1 True 1", "excluded 2", "2", "0", "2", "0"]


@slow
def test_threads_and_grandchildren(run_script: RunScript) -> None:
    script = """
        def descend():
            print(shared_memories(), _forward.has_server(), lowest(1))
        def work():
            if os.fork() == 0:  # This process itself has not computed yet.
                descend()
                os._exit(0)
            os.wait()
            with ThreadPoolExecutor(4) as threads:
                print(list(threads.map(lowest, range(200))) == list(range(5, 205)))
            own = server()
            in_child(descend)
            print(lowest(), server() == own)
        in_child(work)
    """
    assert run_script(forked(script)) == ["0 False 6.0", "True", "0 False 6.0", "5.0 True"]


@slow
@pytest.mark.parametrize(
    "ending",
    [
        "os._exit(0)",
        "os.execv('/bin/cat', ['cat', f'/dev/fd/{held}'])",
        "during_a_long_call(lambda: os.kill(os.getpid(), signal.SIGKILL))",
        "ctypes.PyDLL(None).fork() or os.read(held, 1); os._exit(0)",
    ],
)
def test_the_server_ends_with_its_parent(run_script: RunScript, ending: str) -> None:
    """What waits on `held` lives until the test is over."""
    script = f"""
        import ctypes
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        held, holder = os.pipe()
        os.set_inheritable(held, True)
        pids = fork.SimpleQueue()
        if os.fork() == 0:
            os.close(holder)
            lowest()
            pids.put(server())
            {ending}
        pid = pids.get()
        wait_until(lambda: has_ended(pid))
    """
    assert run_script(forked(script), SLOW_DEVICE) == []


@slow
def test_the_memory_of_a_large_call_is_given_back(run_script: RunScript) -> None:
    script = """
        def work():
            _forward._SMALL_BYTES = flat.nbytes
            print(lowest())
            wait_until(lambda: shared_memories() + shared_memories(server()) == 0)
        in_child(work)
    """
    assert run_script(forked(script)) == ["5.0"]


@slow
def test_ctrl_c_stops_the_call_and_spares_the_server(run_script: RunScript) -> None:
    script = """
        def work():
            os.setpgid(0, 0)  # A terminal signals a whole group.
            signal.signal(signal.SIGINT, signal.default_int_handler)
            lowest()
            pid, before = server(), launches()
            try:
                during_a_long_call(lambda: os.killpg(0, signal.SIGINT))
            except KeyboardInterrupt:
                wait_until(lambda: shared_memories(pid) == 0)
                print(launches() - before <= 4, lowest(), server() == pid)
        in_child(work)
    """
    assert run_script(forked(script), SLOW_DEVICE) == ["True 5.0 True"]


@slow
def test_a_server_that_dies_fails_one_call(run_script: RunScript) -> None:
    script = """
        def work():
            lowest()
            try:
                during_a_long_call(lambda: os.kill(server(), signal.SIGKILL))
            except clplace.DeviceError as error:
                print("status -9" in str(error), lowest())
        in_child(work)
    """
    assert run_script(forked(script), SLOW_DEVICE) == ["True 5.0"]
