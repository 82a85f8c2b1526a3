"""Run the benchmarks: all of them, or those named. Usage: python benchmarks/run.py [NAME ...]"""

import sys
from importlib import import_module
from pathlib import Path

from oversquash._checks import choose
from oversquash._environment import environment

# A module in this folder offers its parts in a dictionary named BENCHMARKS.
MODULES = [path for path in sorted(Path(__file__).parent.glob("*.py")) if path.stem != "run"]
BENCHMARKS = {
    name: part
    for path in MODULES
    if "\nBENCHMARKS = " in path.read_text(encoding="utf-8")
    for name, part in import_module(path.stem).BENCHMARKS.items()
}

if __name__ == "__main__":
    print(environment()["hardware"])
    for name in [choose(name, BENCHMARKS, "benchmark") for name in sys.argv[1:]] or BENCHMARKS:
        BENCHMARKS[name]()
