"""Find where a project's files can be read on the web."""

import re
from pathlib import Path
from urllib.parse import quote

from osmo.files import repository_root
from osmo.workspace.git import answer

# The login and the port of a remote are left out, since they are not those of its web pages.
_REMOTE = re.compile(
    r"(?:[a-z+]+://)?(?:[^/]*@)?(?P<host>[\w.-]+)(?::\d+(?=/))?[:/]/?(?P<name>[\w./%~ -]+?)(?:\.git)?/?"
)
_PAGES = {
    "github": "https://{host}/{name}/blob/{ref}/{folder}{{path}}#L{{line}}",
    "gitlab": "https://{host}/{name}/-/blob/{ref}/{folder}{{path}}#L{{line}}",
    "bitbucket.org": "https://{host}/{name}/src/{ref}/{folder}{{path}}#lines-{{line}}",
}


def file_url(root: Path) -> str:
    """Return an address with `{path}` and `{line}` to fill in, or "" if the repository has no known host."""
    if not repository_root(root):
        return ""
    remotes = answer(root, "remote").split()
    remote = "origin" if "origin" in remotes else "".join(remotes[:1])
    found = _REMOTE.fullmatch(answer(root, "config", f"remote.{remote}.url")) if remote else None
    # A host with no dot is an alias in the user's SSH settings.
    host = re.sub(r"^ssh\.|(?<=\.com)-.*", "", found["host"]) if found and "." in found["host"] else ""
    page = next((page for word, page in _PAGES.items() if word in host), "")
    if not found or not page:
        return ""
    # A file can be edited only on a branch, but a checkout in CI often has none.
    ref = answer(root, "symbolic-ref", "--quiet", "--short", "HEAD") or answer(root, "rev-parse", "HEAD")
    folder = answer(root, "rev-parse", "--show-prefix")
    return page.format(host=host, name=found["name"], ref=quote(ref), folder=quote(folder))
