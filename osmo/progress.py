"""What a run tells on standard error while it works."""

import shutil
import sys


class Progress:
    def __init__(self) -> None:
        self.notices: list[str] = []
        self.quiet = False
        self._live = sys.stderr.isatty()
        self._announced: set[str] = set()

    def step(self, work: str, done: int = 0, total: int = 0) -> None:
        """Show slow work: as one changing line on a terminal, and once per kind of work in a log."""
        if self.quiet:
            return
        if self._live:
            line = f"{work} ({done:,} of {total:,})" if total else f"{work}..."
            sys.stderr.write(f"\r\x1b[K{line[: shutil.get_terminal_size().columns - 1]}")
        elif work not in self._announced:
            sys.stderr.write(f"{work}...\n")
        self._announced.add(work)
        sys.stderr.flush()

    def notice(self, text: str) -> None:
        """Tell, once, of something that the run had to do without."""
        if text not in self.notices:
            self.notices.append(text)
            self.clear()
            print(text, file=sys.stderr)

    def clear(self) -> None:
        if self._live and self._announced:
            sys.stderr.write("\r\x1b[K")
            sys.stderr.flush()
