"""Traverse a directed graph, whether its vertices are nodes, columns, projects or files."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import count
from typing import Any, TypeVar

T = TypeVar("T")


def generations(
    start: Iterable[T],
    following: Callable[[T], Iterable[T]],
    depth: int | None = None,
    order: Callable[[Iterable[Any]], list[T]] = sorted,
) -> Iterator[list[T]]:
    """Yield the vertices one step from the start, then those two steps away, and so on. Each appears once."""
    generation = list(start)
    seen = set(generation)
    for _ in count() if depth is None else range(depth):
        generation = order({other: None for one in generation for other in following(one) if other not in seen})
        if not generation:
            return
        seen.update(generation)
        yield generation


def reachable(start: Iterable[T], following: Callable[[T], Iterable[T]], depth: int | None = None) -> set[T]:
    """Return every vertex that can be reached from `start`, excluding `start` itself."""
    return {one for generation in generations(start, following, depth, list) for one in generation}


def reach_masks(own: Mapping[T, int], edges: Mapping[T, Iterable[T]]) -> dict[T, int]:
    """Combine each vertex's own bits with those of every vertex that it reaches.

    This is fastest when `own` lists the reached vertices first. On a deep graph, sets would take quadratic space.
    """
    masks = dict(own)
    # A cycle needs more than one pass.
    changed = True
    while changed:
        changed = False
        for place, before in masks.items():
            for following in edges[place]:
                masks[place] |= masks[following]
            changed |= masks[place] != before
    return masks


def reach_counts(order: Sequence[str], edges: Mapping[str, Iterable[str]]) -> dict[str, int]:
    masks = reach_masks({node: 1 << place for place, node in enumerate(order)}, edges)
    return {node: mask.bit_count() - 1 for node, mask in masks.items()}


def ranks_in(mask: int) -> Iterator[int]:
    """Yield the positions of a mask's set bits, highest first."""
    while mask:
        rank = mask.bit_length() - 1
        yield rank
        mask ^= 1 << rank
