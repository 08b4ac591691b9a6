from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator


class Names:
    """All the column names in the graph, for matchers to choose from."""

    def __init__(self, names: Iterable[str]) -> None:
        self.all = sorted(set(names))
        self._indexes: dict[Callable[[str], Hashable], dict[Hashable, list[str]]] = {}

    def __iter__(self) -> Iterator[str]:
        return iter(self.all)

    def alike(self, name: str, key: Callable[[str], Hashable]) -> list[str]:
        """Return the names with the same `key` as `name`. Reuse one `key` function, since each is indexed once."""
        if key not in self._indexes:
            index = self._indexes[key] = defaultdict(list)
            for known in self.all:
                index[key(known)].append(known)
        return self._indexes[key].get(key(name), [])
