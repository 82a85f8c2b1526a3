"""A sweep's TOML file."""

from __future__ import annotations

import inspect
import runpy
import tomllib
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from oversquash._checks import choose
from oversquash.sweeps.runner import sweep

if TYPE_CHECKING:
    from torch_geometric.data import Data


def labelled_graph(path: Path) -> Data:
    """Read a PyG ``Data`` from an ``.npz`` file with the arrays ``x``, ``y`` and ``edge_index``."""
    import torch
    from torch_geometric.data import Data

    with np.load(path) as arrays:
        if missing := {"x", "y", "edge_index"} - set(arrays):
            raise ValueError(
                f"{path} needs the arrays x, y and edge_index, but lacks {', '.join(sorted(missing))}."
            )
        data = Data(x=arrays["x"], y=arrays["y"], edge_index=torch.from_numpy(arrays["edge_index"]))
        data.edge_weight = arrays.get("edge_weight")  # so that training can say that it leaves them out
        return data


def read_config(path: Path) -> dict[str, Any]:
    """Return a file's arguments for :func:`~oversquash.sweep`. Its paths start from its folder."""
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None
    keys = inspect.signature(sweep).parameters
    arguments = {choose(key, keys, f"key in {path.name}"): value for key, value in table.items()}
    program = cache(lambda file: runpy.run_path(str(path.parent / file)))

    def arm(text: object) -> object:
        file, _, name = str(text).rpartition(":")
        if file and not callable(program(file).get(name)):
            raise ValueError(f"{file} has no function {name}.")
        return program(file)[name] if file else text

    if isinstance(arguments.get("arms"), list):
        arguments["arms"] = [arm(text) for text in arguments["arms"]]
    if isinstance(arguments.get("arms"), dict):
        arguments["arms"] = {name: arm(text) for name, text in arguments["arms"].items()}
    if "store" in arguments:
        arguments["store"] = path.parent / arguments["store"]
    if str(arguments.get("data")).lower().endswith(".npz"):
        arguments["data"] = path.parent / arguments["data"]
    return arguments
