"""Read a node's current description. The YAML may be newer than the manifest."""

from osmo.project.doc_blocks import escaped, has_jinja
from osmo.project.manifest import Node
from osmo.project.project import Project
from osmo.project.redaction import Redactor
from osmo.project.yaml_columns import version_of


def written_description(project: Project, node: Node) -> str:
    """Return the unrendered description. A model version's own description takes precedence over the model's."""
    entry = project.entry(node)
    if not entry:
        return "" if project.is_readable(node) else escaped(node.description)
    version = version_of(entry, node)
    own = version[1].get("description") if version else None
    return str(own or entry.data.get("description") or "")


def rendered_description(redactor: Redactor, written: str, package: str, by_dbt: str) -> str:
    """Render a description for display. Doc blocks are inlined; for other Jinja, use dbt's rendering `by_dbt`."""
    if "{" in written:
        blocks = redactor.project.blocks
        inlined = blocks.inlined(written, package)
        needs_dbt = by_dbt and has_jinja(inlined) and not redactor.reads_environment(inlined)
        written = by_dbt if needs_dbt else blocks.rendered(written, package)
    return redactor.text(written).strip()


def node_description(redactor: Redactor, node: Node) -> str:
    return rendered_description(redactor, written_description(redactor.project, node), node.package, node.description)
