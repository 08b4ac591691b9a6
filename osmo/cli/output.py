import os
import sys

import msgspec


def emit(text: str) -> None:
    """Write the result as UTF-8, with its line ends as they are."""
    sys.stdout.flush()
    sys.stdout.buffer.write((text if not text or text.endswith("\n") else f"{text}\n").encode(errors="replace"))
    sys.stdout.buffer.flush()


def as_json(value: object) -> str:
    return msgspec.json.format(msgspec.json.encode(value, enc_hook=str)).decode()


def wants_colour() -> bool:
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR")
