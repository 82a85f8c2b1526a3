"""What a stored result records of the machine that computed it."""

import platform
from importlib.metadata import version
from typing import TypedDict

from llvmlite.binding import get_host_cpu_name

from oversquash._jit import thread_count


class Environment(TypedDict):
    """The versions of the packages, and one line on the hardware."""

    versions: dict[str, str]
    hardware: str


def environment() -> Environment:
    """Describe the software and the hardware that a result is computed on."""
    packages = ("oversquash", "numpy", "numba", "scipy", "pandas", "torch", "torch-geometric")
    processor = f"{platform.machine()} {get_host_cpu_name()}"
    return {
        "versions": {"python": platform.python_version()} | {name: version(name) for name in packages},
        "hardware": f"{platform.system()}, {processor}, {thread_count()} threads",
    }
