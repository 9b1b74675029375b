"""Management classes of one's own: asking, and answering."""

from __future__ import annotations

import contextlib
import logging
import threading
from collections.abc import Callable
from dataclasses import dataclass

from . import _native
from ._clients import GET
from ._closing import Closing
from ._session import Session, Target

# "Invalid value", since the specification has no status for a responder that has failed.
_FAILED = 0x001C


class VendorClient:
    """Sends the requests of one class."""

    def __init__(self, session: Session, native: _native.Client, management_class: int) -> None:
        self._session = session
        self._native = native
        self._class = management_class

    def request(self, target: Target, attribute: int, data: bytes = b"", *, method: int = GET,
                modifier: int = 0) -> bytes:
        """Returns the response's data. The default method is Get."""
        address = self._session.locate(target, afresh=method != GET)
        question = (address.route, address.guid, modifier, bytes(memoryview(data)), 0)
        # SMPs cannot tell why a program does not answer.
        answer = self._session.ask(self._native, method, attribute, question, explain=False)
        assert isinstance(answer, bytes)
        return answer

    def __repr__(self) -> str:
        return f"<VendorClient of class {self._class:#04x}>"


@dataclass(frozen=True)
class Request:
    source_lid: int
    method: int
    attribute: int
    modifier: int
    data: bytes


# It returns the response's data, a status for a response with no data, or None for no response.
Handler = Callable[[Request], bytes | int | None]


class Responder(Closing):
    """Answers requests until it or its port is closed."""

    def __init__(self, native: _native.Responder, port: _native.Port, handler: Handler,
                 management_class: int) -> None:
        self._native = native
        self._port: _native.Port | None = port  # Only to keep it open.
        self._handler: Handler | None = handler
        self._class = management_class
        self._busy = threading.Lock()

    def close(self) -> None:
        self._handler = None
        self._native.close()
        self._port = None

    def __repr__(self) -> str:
        return f"<Responder of class {self._class:#04x}>"

    @property
    def _is_open(self) -> bool:
        return self._handler is not None

    def _serve(self) -> None:
        # A handler that makes a blocking call comes back here.
        if self._busy.acquire(blocking=False):
            try:
                while (handler := self._handler) and (taken := self._native.take()):
                    self._answer(handler, taken[0], Request(*taken[1]))
            finally:
                self._busy.release()

    def _answer(self, handler: Handler, incoming: _native.Incoming, request: Request) -> None:
        try:
            answer = handler(request)
            if answer is None or not self._is_open:
                return
            if isinstance(answer, int):
                self._native.reply(incoming, b"", answer)
            else:
                self._native.reply(incoming, bytes(memoryview(answer)), 0)
        except Exception:
            logging.getLogger("madrigal").exception(
                "%r could not answer LID %d", self, request.source_lid)
            with contextlib.suppress(_native.Error):
                self._native.reply(incoming, b"", _FAILED)
