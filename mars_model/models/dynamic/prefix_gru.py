"""A GRU without bias over many sequences at once, which takes one step for each distinct prefix.

Padding costs nothing, each distinct input is projected once, and sequences that start alike share their steps.
"""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

END = -1  # fills a sequence after its last input


class PrefixGRU(nn.Module):
    """The weights have nn.GRU's layout and meaning."""

    def __init__(self, width: int, state: int) -> None:
        super().__init__()
        self.weight_ih = nn.Parameter(torch.empty(3 * state, width).uniform_(-(state**-0.5), state**-0.5))
        self.weight_hh = nn.Parameter(torch.empty(3 * state, state).uniform_(-(state**-0.5), state**-0.5))

    def forward(self, inputs: Tensor, sequences: np.ndarray, send: Callable[[np.ndarray], Tensor]) -> Tensor:
        """Last states [S, state] of `sequences` [S, T], which hold rows of `inputs` and end in ENDs."""
        parents, symbols, bounds, ends = _prefix_tree(sequences, len(inputs))
        gates = nn.functional.linear(inputs, self.weight_ih).to(self.weight_hh.dtype)
        with torch.autocast("cuda" if gates.is_cuda else "cpu", enabled=False):
            return _Recurrence.apply(gates, self.weight_hh, send(parents), send(symbols), bounds, send(ends))


def _prefix_tree(sequences: np.ndarray, symbols: int) -> tuple[np.ndarray, np.ndarray, list[int], np.ndarray]:
    """Each node's parent and symbol, where each depth starts, and each sequence's last node. Node 0 is the root."""
    nodes = np.zeros(len(sequences), np.int64)
    levels, bounds = [np.zeros(1, np.int64)], [1]
    for column in sequences.T:
        active = np.flatnonzero(column != END)
        if not len(active):
            break
        level, inverse = np.unique(nodes[active] * symbols + column[active], return_inverse=True)
        nodes[active] = bounds[-1] + inverse
        levels.append(level)
        bounds.append(bounds[-1] + len(level))
    parents, last_symbols = np.divmod(np.concatenate(levels), symbols)
    return parents, last_symbols, bounds, nodes


class _Recurrence(torch.autograd.Function):
    """Written out, so that the loops hold only what is sequential, and the weights' gradient is one product."""

    @staticmethod
    def forward(
        ctx: Any, projected: Tensor, weight: Tensor, parents: Tensor, symbols: Tensor, bounds: list[int], ends: Tensor
    ) -> Tensor:
        width = weight.shape[1]
        gates = projected.index_select(0, symbols)  # becomes (reset, update, new) in place
        states, before, recalled = (gates.new_empty(len(gates), width) for _ in range(3))
        states[0] = before[0] = recalled[0] = 0
        transposed = weight.T.contiguous()
        for start, stop in pairwise(bounds):
            previous = torch.index_select(states, 0, parents[start:stop], out=before[start:stop])
            level = gates[start:stop]
            hidden = previous @ transposed if start > 1 else torch.zeros_like(level)
            level[:, : 2 * width].add_(hidden[:, : 2 * width]).sigmoid_()
            reset, update, new = level.chunk(3, 1)
            new.copy_(torch.addcmul(new, reset, recalled[start:stop].copy_(hidden[:, 2 * width :])).tanh_())
            torch.lerp(new, previous, update, out=states[start:stop])
        ctx.save_for_backward(weight, parents, symbols, ends, gates, before, recalled)
        ctx.bounds, ctx.inputs = bounds, len(projected)
        return states.index_select(0, ends)

    @staticmethod
    def backward(ctx: Any, outer: Tensor) -> tuple[Tensor | None, ...]:
        weight, parents, symbols, ends, gates, before, recalled = ctx.saved_tensors
        width = weight.shape[1]
        reset, update, new = gates.chunk(3, 1)

        # A state's derivative by each gate's recurrent term. The loop multiplies in the state's own gradient.
        by_new = torch.ops.aten.tanh_backward(1 - update, new)
        slopes = gates.new_empty(len(gates), 3, width)
        torch.ops.aten.sigmoid_backward(by_new * recalled, reset, grad_input=slopes[:, 0])
        torch.ops.aten.sigmoid_backward(before - new, update, grad_input=slopes[:, 1])
        torch.mul(by_new, reset, out=slopes[:, 2])

        states = torch.zeros_like(before).index_add_(0, ends, outer)
        for start, stop in reversed(list(pairwise(ctx.bounds))):
            state = states[start:stop]
            hidden = slopes[start:stop].mul_(state[:, None]).view(-1, 3 * width)
            if start > 1:
                states[:start].index_add_(0, parents[start:stop], (state * update[start:stop]).addmm_(hidden, weight))

        flat = slopes.view(-1, 3 * width)
        deep = ctx.bounds[1] if len(ctx.bounds) > 1 else 1  # nodes before this follow the root, whose state is 0
        for_weight = flat[deep:].T @ before[deep:]
        torch.mul(by_new, states, out=slopes[:, 2])
        for_inputs = flat.new_zeros(ctx.inputs, 3 * width).index_add_(0, symbols[1:], flat[1:])
        return for_inputs, for_weight, None, None, None, None
