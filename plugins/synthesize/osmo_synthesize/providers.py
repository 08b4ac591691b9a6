"""The services that can be asked, under the names and variables that dbt-osmosis gives them."""

import re
from collections.abc import Callable
from importlib import import_module
from typing import NamedTuple

from openai import AzureOpenAI, OpenAI

from osmo_synthesize.environment import PROVIDER, SynthesisError, Variable

_AZURE_URL = Variable("AZURE_OPENAI_BASE_URL")
_AZURE_DEPLOYMENT = Variable("AZURE_OPENAI_DEPLOYMENT_NAME")
_AZURE_VERSION = Variable("AZURE_OPENAI_API_VERSION", "2025-01-01-preview")
_ADDRESS = re.compile(r"https?://([^/\s]*@)?([\w.-]+|\[[\da-f:]+\])(:\d+)?(/\S*)?", re.IGNORECASE)


def _with_key(url: str, key: str) -> OpenAI:
    return OpenAI(base_url=url, api_key=key)


def _azure_with_key(url: str, key: str) -> OpenAI:
    return AzureOpenAI(azure_endpoint=url, api_version=_AZURE_VERSION.text(), api_key=key)


def _azure_with_identity(url: str, scope: str) -> OpenAI:
    try:
        identity = import_module("azure.identity")
    except ImportError:
        raise SynthesisError("azure-identity is missing; install this plugin with its [azure] extra") from None
    scope = scope if scope.endswith("/.default") else f"{scope.rstrip('/')}/.default"
    tokens = identity.get_bearer_token_provider(identity.DefaultAzureCredential(), scope)
    return AzureOpenAI(azure_endpoint=url, api_version=_AZURE_VERSION.text(), azure_ad_token_provider=tokens)


class Provider(NamedTuple):
    url: Variable
    credential: Variable
    model: Variable
    make_client: Callable[[str, str], OpenAI] = _with_key

    def client(self) -> OpenAI:
        # The client's own complaints about these two would quote them.
        if not _ADDRESS.fullmatch(self.url.text()):
            raise SynthesisError(f"{self.url.name} must be an http:// or https:// address")
        if not re.fullmatch(r"[ -~]+", self.credential.text()):
            raise SynthesisError(f"{self.credential.name} holds a line break or a character outside ASCII")
        return self.make_client(self.url.text(), self.credential.text())


def _compatible(prefix: str, url: str, model: str, key: str = "") -> Provider:
    return Provider(
        Variable(f"{prefix}_BASE_URL", url), Variable(f"{prefix}_API_KEY", key), Variable(f"{prefix}_MODEL", model)
    )


PROVIDERS = {
    "openai": _compatible("OPENAI", "https://api.openai.com/v1", "gpt-4o"),
    "azure-openai": Provider(_AZURE_URL, Variable("AZURE_OPENAI_API_KEY"), _AZURE_DEPLOYMENT, _azure_with_key),
    "azure-openai-ad": Provider(
        _AZURE_URL, Variable("AZURE_OPENAI_AD_TOKEN_SCOPE"), _AZURE_DEPLOYMENT, _azure_with_identity
    ),
    # A local server needs no key, but given none the client would send it OPENAI_API_KEY.
    "lm-studio": _compatible("LM_STUDIO", "http://localhost:1234/v1", "local-model", key="lm-studio"),
    "ollama": _compatible("OLLAMA", "http://localhost:11434/v1", "llama2:latest", key="ollama"),
    "google-gemini": _compatible(
        "GOOGLE_GEMINI", "https://generativelanguage.googleapis.com/v1beta/openai", "gemini-flash-latest"
    ),
    "anthropic": _compatible("ANTHROPIC", "https://api.anthropic.com/v1", "claude-haiku-5-5"),
}


def chosen_provider() -> Provider:
    if provider := PROVIDERS.get(PROVIDER.text().lower()):
        return provider
    raise SynthesisError(f"{PROVIDER.name} must be one of {', '.join(PROVIDERS)}")
