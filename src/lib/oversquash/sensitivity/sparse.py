"""Constant sparse matrices that multiply dense ones quickly, forwards and backwards."""

from typing import NamedTuple, Protocol

import torch
from torch import Tensor
from torch.nn.functional import embedding_bag


class Rows(NamedTuple):
    """A sparse matrix, row by row."""

    columns: Tensor
    starts: Tensor  # where each row starts in the other two
    values: Tensor


def _by_rows(rows: Tensor, columns: Tensor, values: Tensor, count: int) -> Rows:
    rows, order = rows.sort(stable=True)
    starts = torch.searchsorted(rows, torch.arange(count).to(rows))
    return Rows(columns[order], starts, values[order])


class _Saved(Protocol):
    """What a product keeps for its backward pass."""

    matrix: Rows
    transpose: Rows


class _SparseProduct(torch.autograd.Function):
    """A sparse matrix times a dense one. PyTorch's own sorts the transpose afresh in each backward pass."""

    @staticmethod
    def forward(saved: _Saved, dense: Tensor, matrix: Rows, transpose: Rows) -> Tensor:
        saved.matrix, saved.transpose = matrix, transpose
        table = dense.detach().contiguous()
        return embedding_bag(
            matrix.columns, table, matrix.starts, mode="sum", per_sample_weights=matrix.values
        )

    @staticmethod
    def backward(saved: _Saved, *gradients: Tensor) -> tuple[Tensor, None, None]:
        return _SparseProduct.apply(gradients[0], saved.transpose, saved.matrix), None, None


class SparseMatrix:
    """A constant sparse matrix that multiplies dense ones, with ``@``."""

    def __init__(self, rows: Tensor, columns: Tensor, values: Tensor, shape: tuple[int, ...]) -> None:
        self.shape = shape
        self.rows = _by_rows(rows, columns, values, shape[0])
        self.transposed_rows = _by_rows(columns, rows, values, shape[1])

    def __matmul__(self, dense: Tensor) -> Tensor:
        return _SparseProduct.apply(dense, self.rows, self.transposed_rows)


class SparseFeatures(SparseMatrix):
    """Node features that are mostly zero, such as word counts."""

    def __init__(self, x: Tensor) -> None:
        rows, columns = x.nonzero(as_tuple=True)
        super().__init__(rows, columns, x[rows, columns], tuple(x.shape))
        self.dense = x
        self.squared_lengths = x.square().sum(-1, keepdim=True)


Features = Tensor | SparseFeatures


def fastest_form(x: Tensor) -> Features:
    """Return constant features in the form that multiplies fastest."""
    is_wide_and_sparse = x.shape[1] > 64 and x.count_nonzero() < x.numel() / 5
    return SparseFeatures(x) if is_wide_and_sparse else x


def dense_form(x: Features) -> Tensor:
    """Return features as a plain tensor."""
    return x.dense if isinstance(x, SparseFeatures) else x
