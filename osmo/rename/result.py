"""The outcome of planning a rename, as plain data."""

from msgspec import Struct

from osmo.plan.result import Plan


class Obstacle(Struct, frozen=True, order=True):
    """A use that osmo cannot edit."""

    # The path is relative to the current folder. The line is 0 if it is not known.
    file: str
    line: int
    message: str


class Stop(Struct, frozen=True):
    """A model or snapshot whose column keeps the old name."""

    name: str
    reason: str


class Rename(Struct, frozen=True, kw_only=True):
    old: str
    new: str
    # With obstacles, this holds the rest of the edits.
    plan: Plan
    # The models and sources whose column gets the new name. For a model, it is only that one.
    renamed: list[str]
    stops: list[Stop] = []
    # The incremental models whose stored tables still have the old name.
    full_refresh: list[str] = []
    obstacles: list[Obstacle] = []
    # What is left for a person to do, as sentences.
    notes: list[str] = []
