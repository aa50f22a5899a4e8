"""Puts each hard input through the product in a process of its own, and fails if a step passes its cap.

A step is one command, or one request of an editor. Its cap is in processor time, and grows where the machine
is slow or busy. Run it from the repository's root, as `make hard-input` does. It needs `fork`.
"""

import gc
import math
import os
import resource
import signal
import sys
import time
import timeit
import traceback
from argparse import ArgumentParser
from fnmatch import fnmatch
from itertools import chain
from multiprocessing import RawValue
from statistics import median

from promptls.cli.main import GC_THRESHOLDS
from tests.hard_inputs import CASES, FULL_SIZE, MEMORY_CAP, WAYS

USUAL_WORK_SECONDS = 0.026  # at best, on the machine that the cap was chosen on
MOST_SHOWN = 10


class TooSlow(BaseException):
    """Not an Exception, which the CLI would catch."""


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=["*"], help="patterns, such as 'line-*'")
    parser.add_argument("--ways", nargs="+", choices=WAYS, default=list(WAYS))
    parser.add_argument("--size", type=int, default=FULL_SIZE, help="in characters")
    parser.add_argument("--seconds", type=float, default=10, help="the cap, before it is scaled")
    parser.add_argument("--growth", action="store_true", help="also compare with a tenth of the size")
    arguments = parser.parse_args()
    names = [name for name in CASES if any(fnmatch(name, pattern) for pattern in arguments.cases)]
    if not names:
        parser.error("no input has such a name")
    gc.set_threshold(*GC_THRESHOLDS)
    for way in WAYS.values():
        list(way("$$add(1,2)") or ())  # the children then find everything imported
    shares = {}
    for name in names:
        cap = arguments.seconds * slowness()  # anew for each input, since a machine's load changes
        content, cells = CASES[name](arguments.size), []
        for way in arguments.ways:
            taken = slowest_step(WAYS[way], content, cap)
            shares[name, way] = taken / cap
            cells.append(f"{way} {taken:.2f}s" if math.isfinite(taken) else f"{way} FAILED")
            if arguments.growth and math.isfinite(taken):
                # A limit may refuse the whole at once, and let a tenth of it through.
                tenth = slowest_step(WAYS[way], CASES[name](arguments.size // 10), cap)
                shares[name, way] = max(taken, tenth) / cap
                cells[-1] += f" ({taken / tenth:.0f}x)" if math.isfinite(tenth) else " (a tenth FAILED)"
        print(f"{name:26} cap {cap:.1f}s", *cells, sep="  ", flush=True)
    print("\nNearest to their caps:")
    for name, way in sorted(shares, key=shares.get, reverse=True)[:MOST_SHOWN]:
        share = shares[name, way]
        print(f"{name:26} {way:8}", f"{share:.0%}" if math.isfinite(share) else "FAILED")
    return math.inf in shares.values()


def slowness():
    """How many times slower than usual this machine is now, and at least 1.

    The work runs none of the product, or a slower product would raise its own cap.
    """
    return max(median(timeit.repeat(_fixed_work, timer=time.thread_time, number=1)) / USUAL_WORK_SECONDS, 1)


def _fixed_work():
    rows = {f"row {number}": (number, [str(number)]) for number in range(30_000)}
    sorted(rows, key=lambda name: rows[name][1])


def slowest_step(way, content, cap):
    """In seconds. Infinite if a step failed, or passed the cap."""
    slowest = RawValue("d", 0)
    if not (child := os.fork()):
        _run_capped(way, content, cap, slowest)
    return math.inf if os.waitpid(child, 0)[1] else slowest.value


def _run_capped(way, content, cap, slowest):
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP))
    resource.setrlimit(resource.RLIMIT_CPU, (math.ceil(cap) * 12,) * 2)  # for C code that ignores signals
    signal.signal(signal.SIGPROF, _interrupt)
    try:
        start = _start_step(cap)
        for _ in chain(way(content) or (), ["the last step"]):
            slowest.value = max(slowest.value, time.thread_time() - start)
            start = _start_step(cap)
    except BaseException as error:
        frames = traceback.extract_tb(error.__traceback__)[-9:]
        places = " ".join(f"{os.path.basename(frame.filename)}:{frame.lineno}" for frame in frames)
        os.write(2, f"  {error!r:.300} at {places}\n".encode())
        os._exit(1)
    os._exit(0)


def _start_step(cap):
    signal.setitimer(signal.ITIMER_PROF, cap)
    return time.thread_time()


def _interrupt(*_):
    raise TooSlow


if __name__ == "__main__":
    sys.exit(main())
