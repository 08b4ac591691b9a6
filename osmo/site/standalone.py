"""The whole site in one file, which opens on the graph."""

from osmo.site.chunks import cut
from osmo.site.contents import Contents
from osmo.site.shell import asset, html_page, mount, permit


def graph_page(contents: Contents) -> str:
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
