"""Build what the browser needs to search the site and to resolve dbt's selectors."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from osmo.graph.graph import Graph
from osmo.project.project import Project
from osmo.site.project_renderer import ProjectRenderer
from osmo.site.shapes import NodePage, Shape

_NO_COLUMN = -1


def search_index(node_pages: Sequence[NodePage]) -> dict[str, object]:
    """Index each column name, description and column tag once, with all that have it.

    A name has the numbers of its nodes. The others have pairs of a node's number and a name's, in one flat list.
    """
    names: dict[str, tuple[int, list[int]]] = {}
    own, inherited, tags = (defaultdict[str, list[int]](list) for _ in range(3))
    # People look for a model's column sooner than for that of the seed or source above it.
    for number, node_page in sorted(enumerate(node_pages), key=lambda one: one[1].entry.kind != "model"):
        own[node_page.page.text] += number, _NO_COLUMN
        for column in node_page.page.columns:
            name, nodes = names.get(column.name) or names.setdefault(column.name, (len(names), []))
            nodes.append(number)
            if column.text:
                (inherited if column.origin else own)[column.text] += number, name
            for tag in column.tags:
                tags[tag] += number, name
    return {
        "columns": [(name, nodes) for name, (_, nodes) in names.items()],
        "texts": [(text, own[text] + inherited[text]) for text in dict.fromkeys([*own, *inherited]) if text],
        "tags": list(tags.items()),
    }


class Selectable(Shape):
    """What dbt's selectors ask of a resource, beyond what the site's index has."""

    fqn: tuple[str, ...] = ()
    patch: str = ""
    group: str = ""
    access: str = ""
    versioned: bool = False
    # The rest is for tests and saved queries. They are not drawn, but `+` and `@` lead through them.
    kind: str = ""
    pack: str = ""
    path: str = ""
    tags: tuple[str, ...] = ()
    parents: tuple[int, ...] = ()


def selection_index(
    graph: Graph, pages: Iterable[str], renderers: Mapping[Project, ProjectRenderer]
) -> list[Selectable]:
    """List the site's nodes in their order, and then the resources that have no page."""
    numbers = {key: number for number, key in enumerate(pages)}
    shown, others = dict[str, Selectable](), dict[str, Selectable]()
    for node in graph.nodes.values():
        patch, group = node.patch_path.partition("://")[2], str(node.config.get("group", ""))
        shown[node.id] = Selectable(node.fqn, patch, group, node.access, bool(node.version))
    for renderer in renderers.values():
        for one in (*renderer.details.consumers.values(), *renderer.details.saved_queries):
            test = renderer.tests.get(one.id)
            if one.id in numbers:
                shown[one.id] = Selectable(one.fqn)
            elif not test or test.status != "disabled":
                others[one.id] = Selectable(
                    fqn=(*one.fqn[:-1], test.own_name if test else one.name),
                    kind=one.kind,
                    pack=one.package,
                    path=one.path,
                    tags=tuple(sorted(map(renderer.redactor.text, one.tags))),
                    parents=tuple(sorted(numbers[parent] for parent in one.parents if parent in numbers)),
                )
    return [*(shown.get(key) or Selectable() for key in numbers), *(others[key] for key in sorted(others))]
