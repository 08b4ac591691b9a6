"""Which model reads which."""

import random
from collections.abc import Callable
from typing import NamedTuple

from benchmarks.synthetic.queries import KINDS, staged
from benchmarks.synthetic.relations import Relation, source_table

_LAYERS = 8


class Shape(NamedTuple):
    # From the number of models, the number of sources. Each has one staging model.
    sources: Callable[[int], int]
    # From a model's position and the number of sources, the positions of the models that it may read.
    parents: Callable[[int, int], range]


def _layer_above(position: int, width: int) -> range:
    start = position - position % width
    return range(start - width, start)


SHAPES = {
    "layered": Shape(lambda models: max(2, models // _LAYERS), _layer_above),
    "deep": Shape(lambda models: 3, lambda position, sources: range(position - 3, position)),
    "wide": Shape(lambda models: max(2, models // 200), lambda position, sources: range(sources)),
}


def invent(size: int, shape: str, seed: int) -> list[Relation]:
    """The sources, then `size` models, parents first."""
    chance = random.Random(seed)
    sources = [source_table(number, chance) for number in range(min(size, SHAPES[shape].sources(size)))]
    models = []
    for source in sources:
        query = staged(source)
        models.append(Relation(f"stg_{source.name}", source.entity, query.columns, query.sql))
    for position in range(len(sources), size):
        parent, other = (models[index] for index in chance.sample(SHAPES[shape].parents(position, len(sources)), 2))
        suffix, kind = KINDS[(position - len(sources)) % len(KINDS)]
        query = kind(parent, other)
        models.append(Relation(f"{parent.entity}_{suffix}_{position}", parent.entity, query.columns, query.sql))
    return [*sources, *models]
