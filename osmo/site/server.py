"""Serve a built site on localhost only."""

from functools import partial
from http import HTTPStatus
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, BinaryIO

from osmo.errors import OsmoError

HOST = "127.0.0.1"
# Python asks the Windows registry, which often says that a script is plain text. The browser would then not run it.
_TYPES = {
    ".html": "text/html",
    ".js": "text/javascript",
    ".css": "text/css",
    ".json": "application/json",
    ".svg": "image/svg+xml",
}


class _Handler(SimpleHTTPRequestHandler):
    extensions_map = _TYPES

    def send_head(self) -> BinaryIO | None:
        # Guard against DNS rebinding: another site can point its domain at this address, but cannot fake the Host.
        if self.headers.get("Host", "").partition(":")[0] not in (HOST, "localhost"):
            self.send_error(HTTPStatus.FORBIDDEN)
            return None
        if not self._is_in_site():
            self.send_error(HTTPStatus.NOT_FOUND)
            return None
        return super().send_head()

    def _is_in_site(self) -> bool:
        try:
            path = Path(self.translate_path(self.path))
            file = (path / "index.html" if path.is_dir() else path).resolve()
            return file.is_file() and file.is_relative_to(self.directory)
        except (OSError, ValueError):
            return False

    def end_headers(self) -> None:
        self.send_header("Cache-Control", "no-cache")
        self.send_header("X-Content-Type-Options", "nosniff")
        super().end_headers()

    def log_message(self, format: str, *args: Any) -> None:
        """Log nothing, because a line for each chunk would scroll the site's address out of view."""


def open_server(folder: Path, port: int) -> ThreadingHTTPServer:
    try:
        return ThreadingHTTPServer((HOST, port), partial(_Handler, directory=str(folder.resolve())))
    except OSError as error:
        raise OsmoError(f"Port {port} cannot be used: {error.strerror}. Pass another with --port.") from None
