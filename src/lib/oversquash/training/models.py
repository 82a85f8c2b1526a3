"""The GCN as a plain PyG model, and a plain training loop. The fast back end is tested against these."""

import copy
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from torch_geometric.data import Batch, Data
from torch_geometric.nn import GCNConv, global_mean_pool
from torch_geometric.utils import from_scipy_sparse_matrix

from oversquash._seeded import Seeded
from oversquash.graph import Graph
from oversquash.training.protocol import BATCH_SIZE, Options, Outcome, shuffle, stopping
from oversquash.training.splits import Split
from oversquash.training.task import Task, WeightedGraph


class GCN(torch.nn.Module):
    """``GCNConv`` layers, with ReLU and then dropout after each but the last.

    Parameters
    ----------
    sizes
        The number of features, each hidden width, and the number of classes.
    dropout
        The probability of dropping a hidden unit.
    cached
        Whether the graph is the same at every call, so that it need be normalised only once.
    """

    def __init__(self, sizes: Sequence[int], dropout: float = 0.5, *, cached: bool = False) -> None:
        super().__init__()
        self.convs = torch.nn.ModuleList(GCNConv(a, b, cached=cached) for a, b in pairwise(sizes))
        self.dropout = dropout

    def forward(
        self, x: Tensor, edge_index: Tensor, batch: Tensor | None = None, edge_weight: Tensor | None = None
    ) -> Tensor:
        """Return the logits of each node or, given PyG's ``batch`` vector, their mean over each graph."""
        *hidden, last = self.convs
        for conv in hidden:
            x = functional.dropout(conv(x, edge_index, edge_weight).relu(), self.dropout, self.training)
        x = last(x, edge_index, edge_weight)
        return x if batch is None else global_mean_pool(x, batch)


class PlainTrainer:
    """The protocol as one would first write it."""

    def __init__(self, task: Task, graph: Graph, device: str = "cpu") -> None:
        self.y = torch.tensor(task.y, device=device)
        self.data = Data(task.tensor(slice(None)), graph.to_pyg().edge_index)
        self.data.readout_mask = torch.tensor(task.pooled)
        if isinstance(graph, WeightedGraph):
            self.data.edge_index, weights = from_scipy_sparse_matrix(graph.weights)
            self.data.edge_weight = weights.float()
        bounds = [] if task.offsets is None else pairwise(task.offsets)
        self.graphs = [self.data.subgraph(torch.arange(start, stop)).to(device) for start, stop in bounds]
        self.data = self.data.to(device)

    def _logits(self, model: GCN, items: np.ndarray) -> Tensor:
        if not self.graphs:
            return model(self.data.x, self.data.edge_index, edge_weight=self.data.edge_weight)[items]
        batch = Batch.from_data_list([self.graphs[item] for item in items])
        logits = model(batch.x, batch.edge_index, edge_weight=batch.edge_weight)
        return global_mean_pool(logits[batch.readout_mask], batch.batch[batch.readout_mask])

    @torch.no_grad()
    def _hits(self, model: GCN, items: np.ndarray) -> np.ndarray:
        return (self._logits(model.eval(), items).argmax(dim=1) == self.y[items]).cpu().numpy()

    def train(self, split: Split, options: Options, weights: list[np.ndarray], key: np.uint64) -> Outcome:
        """Train one model from these weights."""
        sizes = [len(matrix) for matrix in weights] + [weights[-1].shape[1]]
        with Seeded(int(key)) as draws:
            model = GCN(sizes, options.dropout, cached=not self.graphs)
        convs: list[GCNConv] = list(model.convs)
        for conv, matrix in zip(convs, weights, strict=True):
            conv.lin.weight.data = torch.tensor(matrix.T).contiguous()
        with torch.enable_grad():
            epochs, loss = self._fit(model.to(self.y.device), split, options, key, draws)
        return Outcome(
            self._hits(model, split.val),
            self._hits(model, split.test),
            epochs,
            loss,
            [conv.lin.weight.detach().cpu().numpy().T for conv in convs],
            [conv.bias.detach().cpu().numpy() for conv in convs],
        )

    def _fit(
        self, model: GCN, split: Split, options: Options, key: np.uint64, draws: Seeded
    ) -> tuple[int, float]:
        groups = [
            {
                "params": conv.parameters(),
                "weight_decay": options.later_decay if n else options.weight_decay,
            }
            for n, conv in enumerate(model.convs)
        ]
        optimiser = torch.optim.Adam(groups, options.lr)
        items, size = split.train.copy(), BATCH_SIZE if self.graphs else len(split.train)
        best, waited, kept = -1, 0, None
        for epoch in range(1, options.max_epochs + 1):
            if self.graphs:
                with np.errstate(over="ignore"):  # the hash wraps around on purpose
                    shuffle(items, key, epoch)
            for batch in np.split(items, range(size, len(items), size)):
                optimiser.zero_grad()
                with draws:
                    logits = self._logits(model.train(), batch)
                loss = functional.cross_entropy(logits, self.y[batch])
                if not loss.isfinite():
                    return epoch, loss.item()
                loss.backward()
                optimiser.step()
            best, waited, stop = stopping(best, waited, self._hits(model, split.val).sum(), options.patience)
            if waited == 0 and options.select == "best":
                kept = copy.deepcopy(model.state_dict())
            if stop:
                break
        if kept:
            model.load_state_dict(kept)
        return epoch, loss.item()
