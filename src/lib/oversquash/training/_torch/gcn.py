"""The plain back end: the reference GCN, trained by the protocol as one would first write it."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy
from torch_geometric.data import Batch, Data
from torch_geometric.nn import GCNConv, global_mean_pool
from torch_geometric.utils import from_scipy_sparse_matrix

from oversquash._seeded import Seeded
from oversquash.graph import Graph
from oversquash.training._torch.loop import fit
from oversquash.training.models import GCN
from oversquash.training.protocol import BATCH_SIZE, Options, Outcome, shuffle
from oversquash.training.splits import Split
from oversquash.training.task import Task, WeightedGraph


class PlainTrainer:
    """Trains on one graph or collection, which it holds as PyG data on a device."""

    def __init__(self, task: Task, graph: Graph, device: str = "cpu") -> None:
        self.y = torch.tensor(task.y, device=device)
        data = Data(task.tensor(slice(None)), graph.to_pyg().edge_index)
        data.readout_mask = torch.tensor(task.pooled)
        if isinstance(graph, WeightedGraph):
            data.edge_index, weights = from_scipy_sparse_matrix(graph.weights)
            data.edge_weight = weights.float()
        self.is_collection = task.offsets is not None
        bounds = [] if task.offsets is None else pairwise(task.offsets)
        self.graphs = [data.subgraph(torch.arange(start, stop)).to(device) for start, stop in bounds]
        self.data = data.to(device)

    def logits(self, model: GCN, items: np.ndarray) -> Tensor:
        """Return the model's output for these nodes or graphs."""
        if not self.is_collection:
            return model(self.data.x, self.data.edge_index, edge_weight=self.data.edge_weight)[items]
        batch = Batch.from_data_list([self.graphs[item] for item in items])
        logits = model(batch.x, batch.edge_index, edge_weight=batch.edge_weight)
        return global_mean_pool(logits[batch.readout_mask], batch.batch[batch.readout_mask])

    @torch.no_grad()
    def hits(self, model: GCN, items: np.ndarray) -> np.ndarray:
        """Tell for each of these items whether the model, without dropout, gets its class right."""
        predicted = self.logits(model.eval(), items).argmax(dim=1)
        return (predicted == self.y[items]).cpu().numpy()

    def train(self, split: Split, options: Options, weights: list[np.ndarray], key: np.uint64) -> Outcome:
        """Train one model from these weights."""
        sizes = [len(matrix) for matrix in weights] + [weights[-1].shape[1]]
        with Seeded(int(key)) as draws:
            model = GCN(sizes, options.dropout, cached=not self.is_collection)
        convs: list[GCNConv] = list(model.convs)
        for conv, matrix in zip(convs, weights, strict=True):
            conv.lin.weight.data = torch.tensor(matrix.T).contiguous()
        model.to(self.y.device)

        decays = [options.weight_decay] + [options.later_decay] * len(options.hidden)
        groups = [
            {"params": conv.parameters(), "weight_decay": decay}
            for conv, decay in zip(convs, decays, strict=True)
        ]
        result = fit(
            model,
            torch.optim.Adam(groups, options.lr),
            _Classification(self, model, split.train.copy(), split.val, key, draws),
            max_epochs=options.max_epochs,
            patience=options.patience,
            restore_best=options.select == "best",
        )
        return Outcome(
            val_hits=self.hits(model, split.val),
            test_hits=self.hits(model, split.test),
            epochs=result.last_epoch,
            loss=result.loss,
            weights=[conv.lin.weight.detach().cpu().numpy().T for conv in convs],
            biases=[conv.bias.detach().cpu().numpy() for conv in convs],
        )


@dataclass
class _Classification:
    """The objective: cross-entropy on the training items, and the number of hits on the validation items."""

    trainer: PlainTrainer
    model: GCN
    train_items: np.ndarray  # shuffled in place
    val_items: np.ndarray
    key: np.uint64  # to the shuffles
    draws: Seeded  # of the dropout

    def _batches(self, epoch: int) -> list[np.ndarray]:
        items = self.train_items
        if not self.trainer.is_collection:
            return [items]
        with np.errstate(over="ignore"):  # the hash wraps around on purpose
            shuffle(items, self.key, epoch)
        return [items[first : first + BATCH_SIZE] for first in range(0, len(items), BATCH_SIZE)]

    def losses(self, epoch: int) -> Iterator[Tensor]:
        self.model.train()
        for batch in self._batches(epoch):
            with self.draws:
                logits = self.trainer.logits(self.model, batch)
            yield cross_entropy(logits, self.trainer.y[batch])

    def validate(self, epoch: int) -> float:
        return int(self.trainer.hits(self.model, self.val_items).sum())
