"""python -m benchmarks [models] [geometry] [harness] [graph] [--minutes N]"""

import argparse
import os
import subprocess
import sys
from importlib import import_module

from cow_nav.ros.graph import FRUGAL

PARTS = ("models", "geometry", "harness", "graph")

if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("parts", nargs="*", default=PARTS)
    parser.add_argument("--minutes", type=float, default=1.0, help="how long the graph runs")
    options = parser.parse_args()
    if len(options.parts) > 1:
        print("| What | Measured |\n|---|---|", flush=True)
        for part in options.parts:  # each in a process of its own, with one thread
            command = [sys.executable, "-m", "benchmarks", part, f"--minutes={options.minutes}"]
            subprocess.run(command, check=True)
    else:
        os.environ.update(FRUGAL)
        (part,) = options.parts
        import_module(f"benchmarks.{part}").run(*[options.minutes] * (part == "graph"))
