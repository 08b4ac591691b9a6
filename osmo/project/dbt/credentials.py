"""Keep credentials out of what is cached, written or shown. They are known by their names."""

import json
import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

MASK = "*****"
_NAME = re.compile(
    r"^DBT_ENV_SECRET|(?:PASSWORD|PASSWD|PASSPHRASE|SECRET|TOKEN|CREDENTIALS?|(?:^|_)(?:PASS|SALT)|_PWD"
    r"|(?:API|ACCESS|SECRET|PRIVATE|ENCRYPTION|SIGNING|ACCOUNT|LICENSE|MASTER|AES|HMAC)_?KEY)$",
    re.IGNORECASE,
)
# Such a value is a switch, whatever its name: USE_TOKEN=false.
_SWITCH = re.compile(r"true|false|yes|no|on|off|none|\d?", re.IGNORECASE)
# Such a value, as `postgres` is, stands in other text by chance.
_COMMON = re.compile(r"[a-z_]{,12}|.{,5}")
_ASSIGNMENT = re.compile(r"""(\w+)['"]?[ \t]*[=:][ \t]*(?:"([^"\n]*)"|'([^'\n]*)'|([^\s,}]*))""")


def is_credential(name: str, value: object) -> bool:
    return bool(_NAME.search(name)) and not _SWITCH.fullmatch(str(value))


def masked(values: Mapping[str, Any]) -> dict[str, Any]:
    return {
        name: MASK if isinstance(value, str) and is_credential(str(name), value) else value
        for name, value in values.items()
    }


def credentials_in(text: str) -> list[str]:
    """The values that a profiles.yml gives to passwords and their like."""
    return [value for name, value in _assignments(text) if is_credential(name, value)]


def dotenv_path(root: Path) -> Path | None:
    """The file that dbt 1.12 and later add to the environment."""
    paths = (folder / ".env" for folder in (root, *root.parents))
    return next((path for path in paths if os.access(path, os.R_OK) and path.is_file()), None)


def dotenv(root: Path) -> dict[str, str]:
    path = dotenv_path(root)
    return dict(_assignments(path.read_text(errors="replace"))) if path else {}


def redacted(artifact: bytes, credentials: Iterable[str]) -> bytes:
    """JSON that the user's own dbt wrote, with the real values at hand."""
    for value in sorted(credentials, key=len, reverse=True):
        if not _COMMON.fullmatch(value) and not value.isdigit():
            for spelt in {json.dumps(value, ensure_ascii=is_ascii)[1:-1] for is_ascii in (True, False)}:
                artifact = artifact.replace(os.fsencode(spelt), MASK.encode())
    return artifact


def _assignments(text: str) -> list[tuple[str, str]]:
    return [(name, "".join(value)) for name, *value in _ASSIGNMENT.findall(text)]
