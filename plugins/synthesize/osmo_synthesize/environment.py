"""Settings, all of which are environment variables."""

import os
from typing import NamedTuple


class SynthesisError(Exception):
    """osmo prints the message, so it names variables and never quotes their values or a server's words."""


class Variable(NamedTuple):
    name: str
    default: str = ""

    def text(self) -> str:
        if value := os.environ.get(self.name, "").strip() or self.default:
            return value
        raise SynthesisError(f"{self.name} is not set")

    def number(self) -> int:
        if not self.text().isdecimal():
            raise SynthesisError(f"{self.name} must be a whole number")
        return int(self.text())


PROVIDER = Variable("LLM_PROVIDER", "openai")
MAX_SQL_CHARS = Variable("OSMOSIS_LLM_MAX_SQL_CHARS", "40000")
TIMEOUT_SECONDS = Variable("OSMO_LLM_TIMEOUT", "120")
