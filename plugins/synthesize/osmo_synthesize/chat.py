"""One question to the provider, and its answer or the reason why there is none."""

from functools import cache

import msgspec
import openai

from osmo_synthesize.environment import TIMEOUT_SECONDS, SynthesisError
from osmo_synthesize.providers import Provider, chosen_provider


class _Message(msgspec.Struct):
    content: str


class _Choice(msgspec.Struct):
    message: _Message


class _Completion(msgspec.Struct):
    choices: list[_Choice]


def ask(instructions: str, question: str) -> str:
    provider = chosen_provider()
    server = f"the server at {provider.url.name}"
    try:
        # No `response_format`: the providers do not agree on which kinds they accept.
        response = _client(provider).chat.completions.with_raw_response.create(
            model=provider.model.text(),
            messages=[{"role": "system", "content": instructions}, {"role": "user", "content": question}],
            timeout=TIMEOUT_SECONDS.number(),
        )
        # The client checks nothing, and would hand back a proxy's login page as a completion.
        return msgspec.json.decode(response.http_response.content, type=_Completion).choices[0].message.content
    except openai.APITimeoutError:
        problem = f"{server} did not answer in {TIMEOUT_SECONDS.number()} s; raise {TIMEOUT_SECONDS.name}"
    except openai.APIConnectionError:
        problem = f"{server} cannot be reached"
    except openai.APIStatusError as error:
        problem = f"{server} answered HTTP {error.status_code}; {_remedy(error.status_code, provider)}"
    except (msgspec.DecodeError, IndexError):
        problem = f"{server} did not answer with a chat completion"
    raise SynthesisError(problem)


@cache
def _client(provider: Provider) -> openai.OpenAI:
    return provider.client()


def _remedy(status: int, provider: Provider) -> str:
    if status in (401, 403):
        return f"check {provider.credential.name}"
    if status == 429:
        return "check your quota, or try again later"
    return "try again later" if status >= 500 else f"check that address and {provider.model.name}"
