"""What a new edge would do to the four-cycle counts of a surveyed edge i ~ j.

A new edge either closes a *triangle* on i ~ j, or joins a *pair*: a neighbour of i and a neighbour of j.
There are up to d_i × d_j pairs, but a pair's effect depends only on the *kinds* of its two nodes.
"""

import numpy as np

from oversquash._jit import inner, signed
from oversquash.curvature.measures import ALL_CYCLES, FAULTY_COUNT, NO_CYCLES, WITHOUT_DIAGONALS
from oversquash.rewiring._kernels.network import Network, row
from oversquash.rewiring._kernels.survey import COMMON, I, J, Survey, is_lonely, opposite

# A neighbour of one end alone lies on no four-cycle without diagonals, on some, or on γ_max of them.
I_ON_NONE, I_ON_SOME, I_ON_MOST = 0, 1, 2
J_ON_NONE, J_ON_SOME, J_ON_MOST = 3, 4, 5
# A common neighbour's edge to an end may be lonely, that is, on no other triangle.
LONELY_TO_NEITHER, LONELY_TO_I, LONELY_TO_J, LONELY_TO_BOTH = 6, 7, 8, 9
KINDS = 10


@inner
def kind_of_common(s: Survey, cycles: int, node: int) -> int:
    """Return the kind of a common neighbour. Only the faulty count tells them apart."""
    if cycles != FAULTY_COUNT:
        return LONELY_TO_NEITHER
    to_i, to_j = is_lonely(s, node, signed(I)), is_lonely(s, node, signed(J))
    if to_i:
        return LONELY_TO_BOTH if to_j else LONELY_TO_I
    return LONELY_TO_J if to_j else LONELY_TO_NEITHER


@inner
def kind_of_private(side: int, through: int, gamma: int) -> int:
    """Return the kind of a neighbour of one end alone, with so many four-cycles through it."""
    if through == 0:
        return I_ON_NONE if side == I else J_ON_NONE
    if through == gamma:
        return I_ON_MOST if side == I else J_ON_MOST
    return I_ON_SOME if side == I else J_ON_SOME


@inner
def after_pair(cycles: int, a: int, b: int, four: int, gamma: int) -> tuple[int, int]:
    """Return four and gamma once a neighbour of i, of kind a, is joined to a neighbour of j, of kind b."""
    a_is_common, b_is_common = a >= LONELY_TO_NEITHER, b >= LONELY_TO_NEITHER
    if cycles == ALL_CYCLES:
        # Two common neighbours close a cycle each way round.
        return four + (2 if a_is_common and b_is_common else 1), 0

    if cycles == FAULTY_COUNT:
        # Call the two k and l. Since l is next to j, the edge k ~ j gains the triangle k, l, j. If it was
        # lonely it now counts. Likewise for l ~ i. If both are common, k ~ i and l ~ j gain one too.
        if a in (LONELY_TO_J, LONELY_TO_BOTH):
            four += 1
        if b in (LONELY_TO_I, LONELY_TO_BOTH):
            four += 1
        if b_is_common and a in (LONELY_TO_I, LONELY_TO_BOTH):
            four += 1
        if a_is_common and b in (LONELY_TO_J, LONELY_TO_BOTH):
            four += 1
        return four, 0

    if a_is_common or b_is_common:  # the new cycle has a diagonal
        return four, gamma
    if a == I_ON_NONE:
        four += 1
    if b == J_ON_NONE:
        four += 1
    if a == I_ON_MOST or b == J_ON_MOST:
        return four, gamma + 1
    return four, max(gamma, 1)


@inner
def _move_in_histogram(net: Network, s: Survey, histogram: np.ndarray, node: int, amount: int) -> int:
    """Take a private neighbour's cycles out of the histogram (amount -1), or put them back (+1).

    Return how many nodes across the edge have no cycle but those.
    """
    side = signed(s.role[node])
    across = opposite(side)
    histogram[s.links[node, across]] += amount
    stranded = 0
    for place in row(net, node):
        other = net.neighbour[place]
        if s.role[other] == across:
            through = s.links[other, side]
            histogram[through] += amount
            histogram[through - 1] -= amount
            stranded += through == 1
    return stranded


@inner
def after_triangle(
    net: Network, s: Survey, histogram: np.ndarray, cycles: int, node: int, four: int, gamma: int
) -> tuple[int, int]:
    """Return four and gamma once a neighbour of one end alone is joined to the other end.

    ``histogram[c]`` is the number of nodes that lie on exactly c four-cycles without diagonals.
    """
    if cycles == NO_CYCLES:
        return 0, 0
    side = signed(s.role[node])
    across = opposite(side)

    if cycles == WITHOUT_DIAGONALS:
        if s.links[node, across] == 0:
            return four, gamma
        # The new edge is a diagonal of every cycle through the node, so those no longer count.
        stranded = _move_in_histogram(net, s, histogram, node, signed(-1))
        while gamma > 0 and histogram[gamma] == 0:
            gamma -= 1
        _move_in_histogram(net, s, histogram, node, signed(1))
        return four - 1 - stranded, gamma

    on_own_side = on_other_side = no_longer_lonely = 0
    for place in row(net, node):
        k = signed(net.neighbour[place])
        is_common = s.role[k] == COMMON
        on_own_side += is_common | (s.role[k] == side)
        on_other_side += is_common | (s.role[k] == across)
        if cycles == FAULTY_COUNT and is_common:
            no_longer_lonely += is_lonely(s, k, across)
    if cycles == ALL_CYCLES:
        return four + on_own_side, 0
    # One degree grows. The node is now a common neighbour, and each of its two edges may be lonely.
    newly_lonely = int(on_own_side == 0) + int(on_other_side == 0)
    return four + 1 - newly_lonely + no_longer_lonely, 0
