"""Print the CPU seconds of a workload's run(). Given a path, also profile it into that file.

This runs in the case's own interpreter. It imports next to nothing, so that a case about imports
pays for all of its own.
"""

import cProfile
import importlib
import sys
import time


def main() -> None:
    run = importlib.import_module("workload").run
    profiler = cProfile.Profile()
    start = time.process_time()
    if sys.argv[1:]:
        profiler.runcall(run)
    else:
        run()
    print(time.process_time() - start)
    if sys.argv[1:]:
        profiler.dump_stats(sys.argv[1])


if __name__ == "__main__":
    main()
