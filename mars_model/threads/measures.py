"""The field's measures of reply links and threads (Kummerfeld et al., 2019), in percent."""

from collections.abc import Collection, Iterable, Mapping, Sequence

import numpy as np
from scipy import sparse
from scipy.optimize import linear_sum_assignment
from scipy.sparse.csgraph import connected_components
from scipy.stats import entropy

Link = tuple[int, int]  # (earlier, later) lines; equal where a thread starts


def threads_of(links: Collection[Link], lines: Sequence[int]) -> np.ndarray:
    """[lines] A number that is equal for lines that the links connect, also by way of other lines."""
    ends = np.array(list(links), np.int64).reshape(-1, 2)
    known = np.union1d(ends, lines)
    graph = sparse.coo_matrix((np.ones(len(ends)), known.searchsorted(ends.T)), (len(known), len(known)))
    return connected_components(graph, directed=False)[1][known.searchsorted(lines)]


def link_measures(chats: Iterable[tuple[set[Link], Mapping[int, int]]]) -> dict[str, float]:
    """From each chat's true links, and the line that we say each line replies to. Other lines start a thread."""
    right = links = matched = exact = long_threads = 0
    tables = []
    for true, parents in chats:
        lines = sorted({later for _, later in true})
        ours = {(parents.get(line, line), line) for line in lines}
        right += len(true & ours)
        links += len(true) + len(ours)

        rows, columns = (np.unique(threads_of(some, lines), return_inverse=True)[1] for some in (true, ours))
        shared = sparse.coo_matrix((np.ones(len(lines)), (rows, columns))).toarray()  # [true threads, ours]
        true_sizes, our_sizes = shared.sum(1), shared.sum(0)
        matched += shared[linear_sum_assignment(shared, maximize=True)].sum()
        exact += np.sum((shared > 1) & (shared == true_sizes[:, None]) & (shared == our_sizes))
        long_threads += np.sum(true_sizes > 1) + np.sum(our_sizes > 1)
        tables.append((shared[shared > 0], true_sizes, our_sizes))

    joint, true_sizes, our_sizes = map(np.concatenate, zip(*tables, strict=True))
    variation = 2 * entropy(joint) - entropy(true_sizes) - entropy(our_sizes)
    return {
        "link_f": 200 * right / links,
        "vi": float(100 * (1 - variation / np.log(max(joint.sum(), 2)))),
        "one_to_one": float(100 * matched / joint.sum()),
        "thread_f": float(200 * exact / long_threads) if long_threads else 100.0,
    }
