"""The whole site in one file, which opens on the graph."""

from osmo.knowledge.resolver import Resolver
from osmo.knowledge.values import Knowledge
from osmo.site.chunks import cut
from osmo.site.contents import gather
from osmo.site.shell import asset, html_page, mount, permit


def graph_page(resolver: Resolver, knowledge: Knowledge, *, sql: bool = True) -> str:
    contents = gather(resolver, knowledge, resolver.graph.projects[0].settings, {}, sql=sql)
    chunks = cut(contents)
    style = asset("app.css")
    # Inside a script element, these two would end it or change how it is read.
    script = asset("app.js").replace("</script", r"<\/script").replace("<!--", r"\x3C!--")
    body = [
        mount(chunks[0].name, home="dag"),
        *(f'<script type="text/plain" id="{chunk.name}">{chunk.packed()}</script>' for chunk in chunks),
        f"<script>{script}</script>",
        f'<script type="text/plain" id="licences">\n{asset("LICENSES.txt")}</script>',
    ]
    head = f"<style>{style}</style>"
    return html_page(contents.title, head, "\n".join(body), scripts=permit(script), styles=permit(style))
