"""python -m benchmarks [models | geometry | harness | graph | soak | flawed_searches]"""

import os
import subprocess
import sys
from importlib import import_module

from cow_nav.ros.graph import FRUGAL

if __name__ == "__main__":
    os.environ.update(FRUGAL)
    if sys.argv[1:]:
        import_module(f"benchmarks.{sys.argv[1]}").run()
    else:
        print("| What | Measured |\n|---|---|", flush=True)
        for part in ("models", "geometry", "harness", "graph"):
            subprocess.run([sys.executable, "-m", "benchmarks", part], check=True)
