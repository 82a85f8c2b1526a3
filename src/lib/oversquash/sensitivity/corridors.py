"""Jacobian blocks of many pairs at once, from the few nodes that lie between each pair.

After ℓ of L layers, a node carries derivative from the source to the target only if it is within ℓ hops of
the source and L − ℓ hops of the target. We call those nodes the pair's corridor. For a pair at distance L
they are the nodes of its shortest paths. One pass over the whole graph records what every node receives.
The model then runs again on the corridors alone, with the record standing in for the rest of the graph.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from oversquash.sensitivity.hops import ArcSum, Hop
from oversquash.sensitivity.sparse import Features, dense_form

# The most pairs, and the most arcs in one layer, whose corridors are held at once.
BATCH_PAIRS, BATCH_ARCS = 128, 100_000


class _CrowdedError(Exception):
    """The corridors of these pairs have too many arcs to be held together."""


class _Links(NamedTuple):
    """Arcs into a corridor's next rows."""

    arcs: Tensor  # from a row of the layer's input, or of `outside` after those, to a row of its output
    weights: Tensor
    outside: Tensor  # nodes outside the corridor, whose recorded values are needed


class _Stage(NamedTuple):
    """One layer of all the corridors."""

    nodes: Tensor  # the node of each output row
    own: Tensor  # each one's own row in the input, or after that in the list of output rows
    carrying: _Links  # from the corridor
    affected: _Links  # those, and every arc into a node whose own row carries derivative


def _reached(sources: np.ndarray, starts: np.ndarray, origins: np.ndarray, depth: int) -> list[np.ndarray]:
    """For 0, 1, … hops, return one bit for each node and pair: whether the pair's source has arrived."""
    pairs = np.arange(len(origins), dtype=np.uint64)
    bits = np.zeros((len(starts) - 1, (len(origins) + 63) // 64), np.uint64)
    np.bitwise_or.at(bits, (origins, pairs // 64), 1 << (pairs % 64))
    levels = [bits]
    for _ in range(depth - 1):  # every node has its self-loop, so no run is empty
        levels.append(np.bitwise_or.reduceat(levels[-1][sources], starts[:-1]))
    return levels


def _has_reached(bits: np.ndarray, nodes: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """Read the bit of each node and pair from one level of :func:`_reached`."""
    words = bits[nodes, pairs // 64]
    return ((words >> (pairs % 64).astype(np.uint64)) & 1).astype(bool)


def _stages(hop: Hop, pairs: np.ndarray, depth: int, most_arcs: float) -> list[_Stage]:
    """Walk back from the targets. A row is one node in the corridor of one pair."""
    columns, offsets, weights = hop.matrix.rows
    sources, starts = columns.cpu().numpy(), np.append(offsets.cpu().numpy(), len(columns))
    n, levels = len(offsets), _reached(sources, starts, pairs[:, 1], depth)

    def tensor(array: np.ndarray) -> Tensor:
        return torch.as_tensor(array, dtype=torch.long, device=columns.device)

    stages, pair, node = [], np.arange(len(pairs)), pairs[:, 0]
    for layer in reversed(range(depth)):
        counts = starts[node + 1] - starts[node]
        if len(pairs) > 1 and counts.sum() > most_arcs:
            raise _CrowdedError
        # List every arc into the layer's output rows, with its row, its pair and its source node.
        row = np.repeat(np.arange(len(node)), counts)
        first_of_row = counts.cumsum() - counts
        arc = starts[node][row] + np.arange(len(row)) - first_of_row[row]
        whose, source = pair[row], sources[arc]
        inside = _has_reached(levels[layer], source, whose)

        # The layer's input rows, each as the number pair × n + node.
        if layer > 0:
            keys = np.unique((whose * n + source)[inside])
        else:  # one row for each pair, even if the pair is too far apart to have a corridor
            keys = np.arange(len(pairs)) * n + pairs[:, 1]
        origin = np.searchsorted(keys, whose * n + source)

        # An output row's own input is in the corridor if its self-loop is. If not, it comes from the record.
        loop = inside & (source == node[row])
        own = len(keys) + np.arange(len(node))
        own[row[loop]] = origin[loop]
        # A message may depend on its target too, and then arcs from outside carry derivative as well.
        extra = ~inside & (own[row] < len(keys))
        origin[extra] = len(keys) + np.arange(extra.sum())

        links = []
        for kept in (inside, inside | extra):
            arcs = tensor(np.stack([origin[kept], row[kept]]))
            links.append(_Links(arcs, weights[tensor(arc[kept])], outside=tensor(source[kept & ~inside])))
        stages.append(_Stage(tensor(node), tensor(own), carrying=links[0], affected=links[1]))
        pair, node = np.divmod(keys, n)
    return stages[::-1]


class _Recorder:
    """Stands in for a :class:`Hop`, and keeps each layer's inputs and sums."""

    def __init__(self, hop: Hop) -> None:
        self.hop, self.normalisation = hop, hop.normalisation
        self.tape: list[tuple[Tensor, Tensor]] = []

    def aggregate(self, x: Tensor, along: ArcSum | None = None) -> tuple[Tensor, Tensor]:
        total, own = self.hop.aggregate(x, along)
        self.tape.append((x, total))
        return total, own


class _Replay:
    """A :class:`Hop` for the corridors: values come from the record, and derivatives from the rows."""

    def __init__(self, record: _Recorder, stages: list[_Stage]) -> None:
        self.normalisation = record.normalisation
        self.layers = zip(record.tape, stages, strict=True)

    def aggregate(self, x: Tensor, along: ArcSum | None = None) -> tuple[Tensor, Tensor]:
        (inputs, totals), stage = next(self.layers)
        total = totals[stage.nodes]
        own = torch.cat([x, inputs[stage.nodes]]).index_select(0, stage.own)
        if along is None:
            arcs, weights, _ = stage.carrying
            messages = weights[:, None] * x.index_select(0, arcs[0])
            part = torch.zeros_like(total).index_add(0, arcs[1], messages)
        else:
            arcs, weights, outside = stage.affected
            part = along(arcs, (torch.cat([x, inputs[outside]]), own), weights)
        return total + (part - part.detach()), own  # the value of `total`, with the derivative of `part`


class Corridors:
    """The corridors of some pairs, found once, for measuring a model again and again as it trains.

    Parameters
    ----------
    hop
        The prepared graph.
    pairs
        One row ``(target, source)`` for each pair.
    depth
        The model's number of layers.
    most_arcs
        For :func:`in_batches`: the limit on the arcs of one layer.
    """

    def __init__(self, hop: Hop, pairs: np.ndarray, depth: int, most_arcs: float = np.inf) -> None:
        self.hop, self.stages = hop, _stages(hop, pairs, depth, most_arcs)
        self.targets, self.sources = torch.as_tensor(pairs.T.copy(), device=hop.weights.device)

    def record(self, model: Callable[..., Tensor], x: Features) -> tuple[Tensor, _Recorder]:
        """Run the model on the whole graph. Return its output, and the record that :meth:`blocks` needs."""
        record = _Recorder(self.hop)
        with torch.no_grad():
            return model(x, record), record

    def blocks(self, model: Callable[..., Tensor], x: Features, record: _Recorder) -> Tensor:
        """Return each pair's Jacobian block, in coordinates."""
        rows = dense_form(x).detach()[self.sources].requires_grad_()
        with torch.enable_grad():
            output = model(rows, _Replay(record, self.stages))
            seeds = torch.eye(output.shape[1]).to(output).unsqueeze(1).expand(-1, *output.shape)
            return torch.autograd.grad(output, rows, seeds, is_grads_batched=True)[0].transpose(0, 1)


def in_batches(hop: Hop, pairs: np.ndarray, depth: int) -> Iterator[Corridors]:
    """Yield the corridors of these pairs in order, and fewer at a time where they are wide."""
    start, size = 0, min(BATCH_PAIRS, len(pairs))
    while start < len(pairs):
        try:
            corridors = Corridors(hop, pairs[start : start + size], depth, BATCH_ARCS)
        except _CrowdedError:
            size //= 2
        else:
            yield corridors
            start += size
