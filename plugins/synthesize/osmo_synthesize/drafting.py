"""What the language model is told about a node, and what is taken from its answer."""

import msgspec
from msgspec.structs import replace

from osmo.knowledge.drafts import DraftRequest
from osmo_synthesize.chat import ask
from osmo_synthesize.environment import MAX_SQL_CHARS, SynthesisError

# Few enough that the answer fits a small model's output.
_COLUMNS_PER_REQUEST = 40
_MAX_EXPRESSION_CHARS = 2000
_INSTRUCTIONS = """\
You document the columns of a dbt project. The user sends one node as JSON: its name, kind, description and SQL, \
and the columns to describe, each with its type, its expression and the descriptions of its inputs.
Say what each column means in one or two plain sentences. The text is copied to downstream models, so do not \
mention this node. State only what the SQL, the names and the descriptions support; do not guess units or values.
Answer with one JSON object and nothing else. Its keys are the names of all those columns, exactly as given, and \
its values are their descriptions."""


def draft(request: DraftRequest) -> dict[str, str]:
    limit = MAX_SQL_CHARS.number()
    columns = [
        replace(column, expression=column.expression[: min(limit, _MAX_EXPRESSION_CHARS)]) for column in request.columns
    ]
    drafts: dict[str, str] = {}
    for start in range(0, len(columns), _COLUMNS_PER_REQUEST):
        part = replace(request, sql=request.sql[:limit], columns=columns[start : start + _COLUMNS_PER_REQUEST])
        drafts |= _descriptions(ask(_INSTRUCTIONS, msgspec.json.encode(part).decode()), part)
    return drafts


def _descriptions(answer: str, request: DraftRequest) -> dict[str, str]:
    # Models like to put a code fence or a sentence around the object, and to change the case of names.
    try:
        texts = msgspec.json.decode(answer[answer.find("{") : answer.rfind("}") + 1], type=dict[str, str | None])
    except msgspec.DecodeError:
        texts = {}
    texts = {name.lower(): text for name, text in texts.items()} | texts
    names = [column.name for column in request.columns if column.name in texts or column.name.lower() in texts]
    if not names:
        raise SynthesisError(f"the answer for {request.node} is not a JSON object of descriptions by column name")
    return {name: text for name in names if (text := texts.get(name, texts.get(name.lower())))}
