"""The inverse of a dense positive definite matrix, in slices if it is large."""

import numpy as np

from oversquash._slices import slices

# Up to this order, LAPACK takes about a second at most.
ONE_CALL_NODES = 2500


def _sweep(matrix: np.ndarray, block: slice) -> None:
    """Eliminate a block of pivots from all other rows and columns, keeping only the lower triangle.

    This is Gauss-Jordan elimination in its symmetric form. Sweeping every block leaves minus the inverse.
    """
    from scipy.linalg import blas, cholesky, solve_triangular

    factor = cholesky(np.tril(matrix[block, block]), lower=True, check_finite=False)
    root = solve_triangular(factor, np.eye(len(factor)), lower=True)
    columns = matrix[:, block].copy()
    columns[: block.start] = matrix[block, : block.start].T
    scaled = columns @ root.T
    blas.dsyrk(-1.0, scaled, beta=1.0, c=matrix, lower=True, overwrite_c=True)
    solved = scaled @ root
    matrix[block.stop :, block] = solved[block.stop :]
    matrix[block, : block.start] = solved[: block.start].T
    matrix[block, block] = -root.T @ root


def invert(matrix: np.ndarray) -> np.ndarray:
    """Overwrite the lower triangle of a matrix in Fortran order with that of its inverse, and return it."""
    from scipy.linalg import lapack

    n = len(matrix)
    if n <= ONE_CALL_NODES:
        factor = lapack.dpotrf(matrix, lower=True, overwrite_a=True)[0]
        return lapack.dpotri(factor, lower=True, overwrite_c=True)[0]
    # BLAS is only fast on wide blocks, so the slices are several times the usual length.
    for block in slices(np.full(n, n * n / 200), "inverting", "row", least=16):
        _sweep(matrix, block)
    return np.negative(matrix, out=matrix)
