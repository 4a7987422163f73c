"""Random work for as many steps as you like: `make soak STEPS=1000000`. It is quickest with TMPDIR in memory."""

import argparse
import sys
import tempfile
import traceback
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from contextlib import chdir, nullcontext
from pathlib import Path
from unittest import mock

from ctx_knowledge.operations.similar import Lookalikes
from tests.soak.run import Run

# Short runs keep the projects small, and so the steps quick and a failure easy to read.
STEPS_OF_A_SEED = 50


def looking_for_similar_entries(seed):
    """That changes no page, and takes a third of the time. So only one seed in ten does it."""
    if seed % 10 == 0:
        return nullcontext()
    return mock.patch("ctx_knowledge.operations.adding.find_lookalikes", lambda *_: Lookalikes([], []))


def counts_of(seed):
    with tempfile.TemporaryDirectory() as folder, chdir(folder), looking_for_similar_entries(seed):
        run = Run(Path(folder).resolve(), seed)
        try:
            run.take(STEPS_OF_A_SEED)
        except Exception:
            print(f"Seed {seed} failed:\n{traceback.format_exc()}", flush=True)
            run.counts["failed seeds"] += 1
    return run.counts


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("steps", type=int)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--processes", type=int)
    options = parser.parse_args()

    seeds = range(options.first_seed, options.first_seed + options.steps // STEPS_OF_A_SEED)
    total = Counter()
    with ProcessPoolExecutor(options.processes) as pool:
        for done, counts in enumerate(pool.map(counts_of, seeds, chunksize=10), start=1):
            total += counts
            if done % 500 == 0 or done == len(seeds):
                print(f"{done:,} seeds of {STEPS_OF_A_SEED} steps: {dict(total.most_common())}", flush=True)
    return int("failed seeds" in total)


if __name__ == "__main__":
    sys.exit(main())
