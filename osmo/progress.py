"""What a run tells while it works."""

from collections.abc import Callable

# Tells the user of something that a stage had to do without.
Warn = Callable[[str], object]


def ignore(text: str) -> None:
    """The `Warn` for work whose troubles nobody needs to hear of."""


class Progress:
    """Collects notices and shows nothing. The command line has a subclass that prints."""

    def __init__(self) -> None:
        self.notices: list[str] = []

    def step(self, work: str, done: int = 0, total: int = 0) -> None:
        """Called during slow work, with how much of it is done where that is known."""

    def notice(self, text: str) -> None:
        if text not in self.notices:
            self.notices.append(text)
            self.show(text)

    def show(self, notice: str) -> None:
        """Called once for each notice."""
