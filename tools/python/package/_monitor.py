"""What happens in a subnet."""

from __future__ import annotations

from dataclasses import dataclass, field
from datetime import datetime, timezone

from . import _native
from ._closing import Closing
from ._session import Session


@dataclass(frozen=True)
class EventSubject:
    name: str
    guid: int = field(repr=False)  # Of the node.
    port: int  # 0 for the node as a whole.


@dataclass(frozen=True)
class Event:
    kind: str  # As in the JSON of 'madrigal events', such as "link_down".
    text: str
    subjects: tuple[EventSubject, ...]
    time: datetime
    count: int  # Of the downs, errors, traps or nodes that it stands for.
    is_news: bool  # Otherwise it only brings a lasting fault up to date.

    def __str__(self) -> str:
        return self.text


class Monitor(Closing):
    """Watches links, nodes and managers. It sweeps only in run_for(), and clears no counter."""

    def __init__(self, session: Session, native: _native.Monitor) -> None:
        self._session = session
        self._native: _native.Monitor | None = native
        session.finish(native.start(0))  # The first sweep, which later ones are compared with.

    @property
    def blindness(self) -> str | None:
        """Why it cannot see the subnet now. While there is a reason, no event is no good news."""
        return self._open().blindness() or None

    def _open(self) -> _native.Monitor:
        native = self._native
        if native is None or self._session.is_closed:
            raise _native.Error("the monitor is closed")
        return native

    def run_for(self, seconds: float) -> list[Event]:
        """Watches for so long, and returns the events that it has not returned before."""
        native = self._open()
        self._session.finish(native.start(seconds))
        return [Event(kind, text, tuple(EventSubject(*each) for each in subjects),
                      datetime.fromtimestamp(time, timezone.utc), count, is_news)
                for kind, text, subjects, time, count, is_news in native.take_events()]

    def close(self) -> None:
        self._native = None

    def __repr__(self) -> str:
        return "<Monitor>"
