"""What `--ctx-observe` costs on this project's own quick tests. Further arguments go to pytest."""

import subprocess
import sys
import time

BUDGET = 1.4


def seconds(*options: str) -> float:
    start = time.perf_counter()
    command = [sys.executable, "-m", "pytest", "-q", "-n", "auto", "-m", "not slow", *options, *sys.argv[1:]]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


if __name__ == "__main__":
    plain = seconds()
    observed = seconds("--ctx-observe")
    print(f"plain {plain:.1f} s, observed {observed:.1f} s: {observed / plain:.2f} times, against a budget of {BUDGET}")
    sys.exit(observed / plain > BUDGET)
