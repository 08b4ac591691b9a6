"""All that each point of a graph leads to, as bits: on a deep graph, sets would take the square of its size."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TypeVar

T = TypeVar("T")


def gathered(own: Mapping[T, int], edges: Mapping[T, Iterable[T]]) -> dict[T, int]:
    """Each point's own bits with those of all that it leads to. It is quickest when `own` lists those first."""
    masks = dict(own)
    # A cycle takes more than one round.
    changed = True
    while changed:
        changed = False
        for point, before in masks.items():
            for following in edges[point]:
                masks[point] |= masks[following]
            changed |= masks[point] != before
    return masks


def reach_counts(order: Sequence[str], edges: Mapping[str, Iterable[str]]) -> dict[str, int]:
    """How many other nodes each one leads to."""
    masks = gathered({node: 1 << place for place, node in enumerate(order)}, edges)
    return {node: mask.bit_count() - 1 for node, mask in masks.items()}
