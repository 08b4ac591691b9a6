"""The table in docs/settings.md. `python tests/settings/settings_table.py docs/settings.md` rewrites it."""

import sys
from pathlib import Path

from osmo.settings.declarations import Declaration, declarations

_HEAD = "| Setting | Default | Level | Flag | dbt-osmosis | Meaning |\n|---|---|---|---|---|---|\n"


def with_table(page: str) -> str:
    before, _, rest = page.partition(_HEAD)
    after = rest.partition("\n\n")[2]
    return before + _HEAD + "".join(map(_row, declarations().values())) + (after and f"\n{after}")


def _row(declaration: Declaration) -> str:
    about = declaration.about
    flag = f"yes, `-{about.short}`" if about.short else "yes"
    cells = (
        f"`{declaration.key}`",
        _shown(declaration.default),
        about.level,
        flag if about.flag else "",
        "yes" if about.osmosis else "",
        about.help,
    )
    return f"| {' | '.join(cells)} |\n"


def _shown(value: object) -> str:
    if isinstance(value, dict):
        return "; ".join(f"{key}: {_shown(item)}" for key, item in value.items())
    if isinstance(value, tuple):
        return ", ".join(map(_shown, value))
    return "" if value is None else str(value).lower()


if __name__ == "__main__":
    path = Path(sys.argv[1])
    path.write_text(with_table(path.read_text(encoding="utf-8")), encoding="utf-8")
