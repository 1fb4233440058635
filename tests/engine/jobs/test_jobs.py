import multiprocessing
import os
import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import psutil
import pytest

from engine.common.errors import Cancelled, InputError
from engine.jobs import wire
from engine.jobs.control import Control
from engine.jobs.pool import CRASHED, SKIPPED, Job, Pool
from engine.jobs.serve import OUT_OF_MEMORY
from tests.support import ROOT


def outcomes(pool, jobs, control=None, then=lambda outcome: None):
    seen = []
    pool.run(jobs, lambda outcome: (seen.append(outcome), then(outcome)), control or Control())
    return seen


def endless(group=""):
    return Job(time.sleep, (600,), group)


@pytest.fixture
def light():
    before = set(psutil.Process().children())
    with Pool(2) as pool:
        yield pool
    left = set(psutil.Process().children()) - before
    assert [each for each in left if "resource_tracker" not in " ".join(each.cmdline())] == []


def test_large_arrays_arrive_whole_and_writable(light):
    answer = light.call(np.negative, np.arange(300_000.0))
    answer[0] = 1
    assert answer[-1] == -299_999


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        (Job(os._exit, (9,), "bad"), CRASHED),
        (Job(bytearray, (10**15,), "bad"), OUT_OF_MEMORY),
        (Job(int, ("x",), "bad"), "It stopped unexpectedly: invalid literal"),
    ],
)
def test_a_fault_costs_only_its_own_group(light, fault, reason):
    seen = outcomes(light, [fault, endless("bad"), *(Job(abs, (-n,), "good") for n in range(4))])
    (failure,) = [each for each in seen if each.job.group == "bad"]
    assert failure.error.startswith(reason)
    assert sorted(each.value for each in seen if each.job.group == "good") == [0, 1, 2, 3]


def test_skip_ends_one_group_in_mid_job(light):
    control = Control()
    jobs = [endless("slow"), Job(abs, (-1,), "a"), Job(abs, (-2,), "b"), endless("slow")]
    seen = outcomes(light, jobs, control, lambda outcome: control.skip("slow"))
    assert {each.job.group: each.error for each in seen} == {"a": None, "b": None, "slow": SKIPPED}


def test_cancel_kills_the_busy_worker_and_the_pool_goes_on(light):
    control, before = Control(), set(psutil.Process().children())
    with pytest.raises(Cancelled):
        outcomes(light, [endless(), Job(abs, (1,))], control, lambda outcome: control.cancel())
    workers = set(psutil.Process().children()) - before
    assert sum("spawn_main" in " ".join(each.cmdline()) for each in workers) <= 1
    assert light.call(abs, -5) == 5


def test_a_worker_that_cannot_start_is_an_error_and_no_hang():
    with Pool(1, ["no_such_module"]) as pool, pytest.raises(InputError, match="could not start"):
        pool.call(abs, 1)


def test_killing_the_application_leaves_no_worker():
    program = (
        "import time; from engine.jobs.pool import Pool\n"
        "pool = Pool(1); pool.call(abs, 1); print(flush=True); pool.call(time.sleep, 600)"
    )
    with psutil.Popen([sys.executable, "-c", program], cwd=ROOT, stdout=subprocess.PIPE) as parent:
        parent.stdout.readline()
        children = parent.children(recursive=True)
        parent.kill()
    assert children
    alive = psutil.wait_procs(children, timeout=20)[1]
    assert [each for each in alive if each.status() != psutil.STATUS_ZOMBIE] == []


def test_cancel_interrupts_the_sending_of_large_data():
    near, far = multiprocessing.Pipe()
    control = Control()

    def read_a_little():
        far.recv(), far.recv_bytes()
        control.cancel()
        with suppress(EOFError):
            while True:
                far.recv_bytes()

    reader = threading.Thread(target=read_a_little)
    reader.start()
    with near, pytest.raises(Cancelled):
        wire.send(near, np.zeros(5_000_000), control.check)
    reader.join()
    far.close()


@dataclass(frozen=True)
class Lazy:
    first: object
    second: int = 2

    @cached_property
    def doubled(self):
        return 2 * self.second


class Meddler:
    """Does, in the midst of being pickled, what another thread could."""

    def __reduce__(self):
        return int, (self.owner.doubled,)


def test_a_cached_property_may_be_added_while_its_owner_is_sent():
    owner = Lazy(Meddler())
    owner.first.owner = owner
    near, far = multiprocessing.Pipe()
    with near, far:
        for _ in range(2):
            wire.send(near, owner)
            arrived = wire.receive(far)
            assert vars(arrived) == {"first": 4, "second": 2} and arrived.doubled == 4
