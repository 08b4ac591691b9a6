from msgspec import Struct


class Steps(Struct, frozen=True, kw_only=True):
    """What a command may do. `refactor` is `organize` and `document`, and more."""

    move: bool = True
    document: bool = True
    # Remove and rename columns.
    sync: bool = True
    retype: bool = True
    # Move existing tags and meta under `config` (True) or out of it (False).
    under_config: bool | None = None
    strip_final_blank_lines: bool = False
