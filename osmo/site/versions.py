"""Several builds side by side, each in a folder named for its label."""

import os
import re
from pathlib import Path

import msgspec

from osmo.errors import OsmoError
from osmo.site.folder import LEDGER, Files, read_ledger
from osmo.site.shell import html_page, permit

_LABEL = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,63}")
_TAKEN = ("api", "assets", "data", "index.html", "llms.txt", "versions.js", "versions.json")


def check_destination(out: Path, label: str) -> None:
    """Fails now for what would otherwise fail after all the work."""
    kept = read_ledger(out).versions
    if not label:
        if kept:
            raise OsmoError(f"{os.path.relpath(out)} holds versions of the site. Pass --version-label.")
    elif not _LABEL.fullmatch(label) or label.lower() in _TAKEN:
        raise OsmoError(f"'{label}' cannot name a version's folder. Use letters, digits, '.', '-' and '_', as in v1.2.")
    elif (out / label).is_symlink():
        raise OsmoError(f"{os.path.relpath(out / label)} is a link, which osmo does not write through.")
    else:
        read_ledger(out / label)


def labels_with(out: Path, label: str) -> list[str]:
    """A new version goes first, a rebuilt one keeps its place, and one whose folder was deleted is forgotten."""
    earlier = filter(_LABEL.fullmatch, read_ledger(out).versions)
    kept = [other for other in earlier if other == label or (out / other / LEDGER).is_file()]
    return kept if label in kept else [label, *kept]


def front_door(labels: list[str], title: str) -> Files:
    """The files above the versions. A link without a version leads to the same page of the newest."""
    newest = f"{labels[0]}/index.html"
    script = f'location.replace("{newest}"+location.hash)'
    page = html_page(title, f"<script>{script}</script>", f'<a href="{newest}">{labels[0]}</a>', scripts=permit(script))
    return {
        "versions.json": msgspec.json.encode([{"aliases": [], "title": label, "version": label} for label in labels]),
        "versions.js": b"self.osmoVersions=%s\n" % msgspec.json.encode(labels),
        "index.html": page.encode(),
    }
