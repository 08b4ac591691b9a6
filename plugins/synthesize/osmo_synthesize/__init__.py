"""Have a language model draft the descriptions that are still blank."""

from typing import TYPE_CHECKING

from osmo.plugins import hookimpl

if TYPE_CHECKING:
    from osmo.knowledge.drafts import DraftRequest


@hookimpl
def osmo_draft(request: "DraftRequest") -> dict[str, str]:
    # osmo loads every plugin on every run, and `openai` is slow to import.
    from osmo_synthesize.drafting import draft

    return draft(request)
