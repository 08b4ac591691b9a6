from pathlib import Path

from msgspec import Struct

from osmo.files import relative_path
from osmo.site.api.files import api_files, api_health
from osmo.site.chunks import split_into_chunks
from osmo.site.contents import Contents
from osmo.site.folder import Files, check_destination, labels_with, synchronize, version_index_files
from osmo.site.shell import ASSETS, asset, csp_hash, html_page, mount
from osmo.text import counted


class BuiltSite(Struct, frozen=True):
    folder: Path
    index: Path
    pages: int
    columns: int
    # In bytes.
    size: int
    untraced_models: int

    def __str__(self) -> str:
        sizes = f"{counted(self.pages, 'page')} with {counted(self.columns, 'column')} ({self.size / 1e6:,.1f} MB)"
        untraced = f"\n{counted(self.untraced_models, 'model')} could not be traced; the site says why."
        return f"Built {sizes}: {relative_path(self.index)}{untraced if self.untraced_models else ''}"


def build(contents: Contents, out: Path, version: str = "", *, api: bool = True) -> BuiltSite:
    check_destination(out, version)
    if version:
        labels = labels_with(out, version)
        synchronize(out, version_index_files(labels, contents.title), labels)
    files = (api_files(contents) if api else {}) | _pages(contents, version)
    size = synchronize(out / version, files | (api_health(contents) if api else {}))
    pages = [one.page for one in contents.node_pages.values()]
    columns, untraced = sum(len(page.columns) for page in pages), sum(bool(page.problem) for page in pages)
    return BuiltSite(out, out / version / "index.html", len(pages), columns, size, untraced)


def _pages(contents: Contents, version: str) -> Files:
    chunks = split_into_chunks(contents)
    scripts = [chunks[0].path, "assets/app.js"]
    if version:
        scripts.insert(0, "../versions.js")
    head = ['<link rel="stylesheet" href="assets/app.css">', *(f'<script defer src="{s}"></script>' for s in scripts)]
    return {
        **{chunk.path: chunk.script() for chunk in chunks},
        **{f"assets/{name}": (ASSETS / name).read_bytes() for name in ("app.js", "app.css", "LICENSES.txt")},
        "index.html": html_page(contents.title, "\n".join(head), mount(chunks[0].name, version=version)).encode(),
    }


def graph_page(contents: Contents) -> str:
    chunks = split_into_chunks(contents)
    style = asset("app.css")
    # These two sequences would end the script element or change how the browser parses it.
    script = asset("app.js").replace("</script", r"<\/script").replace("<!--", r"\x3C!--")
    body = [
        mount(chunks[0].name, home="dag"),
        *(f'<script type="text/plain" id="{chunk.name}">{chunk.packed}</script>' for chunk in chunks),
        f"<script>{script}</script>",
        f'<script type="text/plain" id="licences">\n{asset("LICENSES.txt")}</script>',
    ]
    head = f"<style>{style}</style>"
    return html_page(contents.title, head, "\n".join(body), scripts=csp_hash(script), styles=csp_hash(style))
