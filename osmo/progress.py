from collections.abc import Callable

# A callback that warns the user about something that a stage had to do without.
Warn = Callable[[str], object]


def ignore(text: str) -> None:
    """Discard a warning that the user does not need to see."""


class Progress:
    """Collects notices without showing them. The command line has a subclass that prints them."""

    def __init__(self) -> None:
        self.notices: list[str] = []

    def step(self, work: str, done: int = 0, total: int = 0) -> None:
        """Report a slow step, and how much of it is done if that is known."""

    def notice(self, text: str) -> None:
        if text not in self.notices:
            self.notices.append(text)
            self.show(text)

    def show(self, notice: str) -> None:
        """Show a notice. This is called once for each distinct notice."""
