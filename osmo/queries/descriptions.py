"""What a node's description is now. The YAML may be newer than the manifest."""

from osmo.project.doc_blocks import escaped, has_jinja
from osmo.project.manifest import Node
from osmo.project.project import Project
from osmo.project.yaml_columns import version_of


def written_description(project: Project, node: Node) -> str:
    """Unrendered. A version's own comes before its model's."""
    entry = project.entry(node)
    if not entry:
        return "" if project.is_readable(node) else escaped(node.description)
    version = version_of(entry, node)
    own = version[1].get("description") if version else None
    return str(own or entry.data.get("description") or "")


def rendered_description(project: Project, node: Node) -> str:
    """For other Jinja than `doc()`, dbt's own rendering serves, unless that holds an environment value."""
    written = written_description(project, node)
    inlined = project.blocks.inlined(written, node.package)
    if has_jinja(inlined) and "env_var" not in inlined:
        return node.description.strip()
    return project.blocks.rendered(written, node.package).strip()
