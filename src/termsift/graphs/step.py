"""PageRank's power step, for one node or for an array of nodes. The sweeps in native/sweeps.hpp are its twin."""

from typing import Any


def jumping_rank(damping: float, dead_rank: Any, total: Any = 1) -> Any:
    """The rank that follows the teleport vector: what is not damped of all nodes', and all that of dead ends."""
    return (1 - damping) * total + damping * dead_rank


def power_step(received: Any, teleport_share: Any, dead_rank: Any, damping: float, total: Any = 1) -> Any:
    """r_j = d·Σ r_i·w_ij / w_i + (1 − d + d·D)·v_j, where `received` is the sum and D is `dead_rank`."""
    return damping * received + jumping_rank(damping, dead_rank, total) * teleport_share
