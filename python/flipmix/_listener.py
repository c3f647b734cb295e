"""What a running command says."""

import sys
import time
import warnings
from typing import Literal, Self

REDRAW_SECONDS = 0.25
LOG_SECONDS = 60.0


class Listener:
    """Keeps notes for the result. Shows progress as one line that is redrawn, or as a line now and then in a log."""

    def __init__(self, shows_progress: bool) -> None:
        self.notes: list[str] = []
        self._shows_progress = shows_progress and sys.stderr is not None
        self._can_redraw = self._shows_progress and (sys.stderr.isatty() or "ipykernel" in sys.modules)
        self._next_line = 0.0
        self._width = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._width:
            print(" " * self._width, end="\r", file=sys.stderr, flush=True)
        for note in self.notes:
            if note.startswith("warning: "):
                # The level is that of the user's call.
                warnings.warn(note.removeprefix("warning: "), RuntimeWarning, stacklevel=4)

    def hear(self, kind: Literal["note", "news", "progress"], line: str) -> None:
        if kind == "note":
            self.notes.append(line)
        elif kind == "news" and self._shows_progress:
            print(line.ljust(self._width), file=sys.stderr, flush=True)
        elif self._shows_progress and time.monotonic() >= self._next_line:
            print(line.ljust(self._width), end="\r" if self._can_redraw else "\n", file=sys.stderr, flush=True)
            self._width = len(line) if self._can_redraw else 0
            self._next_line = time.monotonic() + (REDRAW_SECONDS if self._can_redraw else LOG_SECONDS)
