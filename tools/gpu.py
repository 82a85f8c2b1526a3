"""Run everything that needs an NVIDIA GPU: the tests, compute-sanitizer and the timings.

Usage: python tools/gpu.py [STEP ...]
"""

import argparse
import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

from oversquash import _cuda

ROOT = Path(__file__).parent.parent
# initcheck is left out: it would have to watch the kernels of CuPy and PyTorch too, which fill our arrays.
SANITIZERS = ("memcheck", "racecheck", "synccheck")
TIMINGS = ("gpu-curvature", "gpu-pyg", "gpu", "gpu-sweep")
STEPS = ("tests", *SANITIZERS, *TIMINGS)
# Both libraries carve arrays out of large blocks, inside which an access out of bounds would go unseen.
UNPOOLED = {"PYTORCH_NO_CUDA_MEMORY_CACHING": "1"}
UNPOOLED_PYTEST = (
    "import cupy, pytest, sys; cupy.cuda.set_allocator(None); sys.exit(pytest.main(sys.argv[1:]))"
)


def sanitizer() -> str:
    packaged = Path(sysconfig.get_path("platlib")).glob("nvidia/*/compute-sanitizer")
    folders = [*map(str, packaged), os.environ["PATH"], "/usr/local/cuda/bin"]
    if found := shutil.which("compute-sanitizer", path=os.pathsep.join(folders)):
        return found
    raise OSError("compute-sanitizer was not found. Install nvidia-cuda-sanitizer-api or a CUDA toolkit.")


def command(step: str) -> list[str]:
    if step == "tests":
        return [sys.executable, "-m", "pytest", "-m", "cuda", "--no-skips"]
    if step in TIMINGS:
        return [sys.executable, "benchmarks/run.py", step]
    # The libraries probe the driver with calls that may fail, and handle that themselves.
    options = f"--tool {step} --error-exitcode 1 --report-api-errors no --kernel-name kns=oversquash"
    checks = ["-q", "tests/gpu/cuda_checks.py", "-k", "small"]
    return [sanitizer(), *options.split(), sys.executable, "-c", UNPOOLED_PYTEST, *checks]


def ready() -> None:
    if _cuda.SIMULATED:
        raise OSError("NUMBA_ENABLE_CUDASIM is set, so nothing would run on a GPU.")
    _cuda.require("Curvature", "cupy")
    _cuda.require("Training", "torch")
    if not os.environ.get("OVERSQUASH_DATA"):
        raise OSError("Set OVERSQUASH_DATA to the folder of the benchmark files.")


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("steps", nargs="*", metavar="STEP", help=f"{', '.join(STEPS)} (default: all)")
    steps = parser.parse_args(argv).steps or STEPS
    if unknown := sorted(set(steps) - set(STEPS)):
        parser.error(f"there is no step {unknown[0]}. Choose from: {', '.join(STEPS)}.")
    try:
        ready()
        commands = {step: command(step) for step in steps}
    except OSError as error:
        print(error, file=sys.stderr)
        return 1
    failed = []
    for step, words in commands.items():  # a failure does not stop the rest, since time on a GPU is dear
        print(f"\n== {step}", flush=True)
        environment = os.environ | (UNPOOLED if step in SANITIZERS else {})
        if subprocess.run(words, cwd=ROOT, env=environment).returncode:
            failed.append(step)
    print(
        f"\nFailed: {', '.join(failed)}"
        if failed
        else "\nNo step failed. The tables' titles give the targets."
    )
    return int(bool(failed))


if __name__ == "__main__":
    sys.exit(main())
