"""llms.txt: where a language model should start reading."""

import re
from itertools import groupby

from osmo.site.api.documents import Index
from osmo.site.contents import Contents
from osmo.text import counted, shortened

_GUIDE = """\
Paths are relative to this file. Each JSON file names its JSON Schema. A column edge's kind is `same` (the input's
value), `picked` (one of the input's values) or `derived` (a new value). A column's `origin` is where its inherited
description was written.

## API

- [Index](api/v1/index.json): every node, with the address of its own file
- [Lineage](api/v1/lineage.json): the edges between nodes, across projects
- [Column lineage](api/v1/column-lineage.json): the edges between columns; large, so prefer a node's own file
- [Health](api/v1/health.json): the findings of `osmo check`, and test results"""


def llms_text(contents: Contents, index: Index) -> str:
    counts = ", ".join(counted(count, kind.replace("_", " ")) for kind, count in sorted(index.counts.items()))
    lines = [f"# {_inline(contents.title)}", "", f"> dbt documentation with column lineage: {counts}.", "", _GUIDE]
    ordered = sorted(index.nodes, key=lambda node: node.project)
    for project, nodes in groupby(ordered, lambda node: node.project):
        lines += ["", f"## {_inline(project)}", ""]
        for node in nodes:
            about = filter(None, (node.resource_type, _inline(node.description)))
            lines.append(f"- [{_inline(node.label)}](api/v1/{node.node_url}): {'. '.join(about)}")
    return "\n".join(lines) + "\n"


def _inline(text: str) -> str:
    return re.sub(r"([\[\]<\\])", r"\\\1", shortened(text, 160))
