"""Compile every kernel for a T4, for the arguments that the library gives it, and print the PTX as JSON."""

import json
from types import SimpleNamespace

import numpy as np

import oversquash as osq
from oversquash import _cuda
from oversquash.datasets import planted_partition

T4 = (7, 5)


def main():
    from numba import cuda
    from numba.cuda import dispatcher

    import oversquash.curvature._kernels.cuda_counting
    import oversquash.training._cuda.kernel  # noqa: F401

    signatures = {}

    def note(kernel, blocks, threads, *arguments):
        types = tuple(kernel.typeof_pyval(_cuda.for_numba(argument)) for argument in arguments)
        assert signatures.setdefault(kernel.py_func, types) == types, "a kernel would be compiled twice"

    # The kernels are the real ones, but the host code runs as under the simulator and launches nothing.
    _cuda.SIMULATED, _cuda.TORCH_DEVICE, _cuda.launch = True, "cpu", note
    dispatcher.get_current_device = lambda: SimpleNamespace(compute_capability=T4)
    data = planted_partition(30)
    with np.errstate(invalid="ignore"):
        for measure in osq.MEASURES:
            for source in (data, osq.as_graph(data)):
                osq.edge_curvature(source, measure, device="cuda")
    for labelled in (data, [data.clone().update({"y": data.y[n : n + 1]}) for n in range(5)]):
        osq.train_gcn(labelled, osq.random_splits(labelled, 2), device="cuda")
    ptx = {f.__name__: cuda.compile_ptx(f, types, cc=T4)[0] for f, types in signatures.items()}
    print(json.dumps(ptx))


if __name__ == "__main__":
    main()
