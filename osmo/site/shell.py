import base64
import hashlib
from html import escape
from pathlib import Path

ASSETS = Path(__file__).with_name("assets")
_ICON = (
    "data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 16 16'%3E"
    "%3Ccircle cx='8' cy='8' r='5.5' fill='none' stroke='%230d7f74' stroke-width='3.5'/%3E%3C/svg%3E"
)


def html_page(title: str, head: str, body: str, *, scripts: str = "'self'", styles: str = "'self'") -> str:
    """The browser runs only `scripts`, applies only `styles`, and may request nothing else."""
    policy = (
        f"default-src 'none'; script-src {scripts}; style-src {styles}; img-src data:; "
        "base-uri 'none'; form-action 'none'"
    )
    return (
        '<!doctype html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        '<meta name="referrer" content="no-referrer">\n<meta name="color-scheme" content="light dark">\n'
        f'<title>{escape(title)}</title>\n<link rel="icon" href="{_ICON}">\n{head}\n</head>\n'
        f"<body>\n{body}\n</body>\n</html>\n"
    )


def mount(index: str, *, version: str = "", home: str = "") -> str:
    """Return the element that the front end renders into, with the values that it needs before any data loads."""
    return (
        f'<div id="app" data-index="{index}" data-version="{escape(version)}" data-home="{home}"></div>\n'
        "<noscript>These docs need JavaScript.</noscript>"
    )


def csp_hash(inline: str) -> str:
    """Return the Content-Security-Policy source that allows exactly this inline script or style."""
    return f"'sha256-{base64.b64encode(hashlib.sha256(inline.encode()).digest()).decode()}'"


def asset(name: str) -> str:
    return (ASSETS / name).read_text(encoding="utf-8")
