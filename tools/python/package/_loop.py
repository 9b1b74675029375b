"""Waiting for a fabric."""

from __future__ import annotations

import logging
import threading
import weakref
from typing import Protocol, TypeVar

from . import _native
from ._closing import WeakList

T = TypeVar("T")

# The interpreter handles signals only between two slices.
_SLICE = 0.05
# How long a responder's thread may take to see that the responder has gone.
_IDLE_SLICE = 2.0


class Server(Protocol):
    @property
    def _is_open(self) -> bool: ...

    def _serve(self) -> None:
        """Answers the requests that are waiting."""

    def close(self) -> None: ...


class Loop:
    def __init__(self, native: _native.Fabric, own_thread: bool, made_up: tuple[str, ...]) -> None:
        self._native: _native.Fabric | None = native
        self.own_thread = own_thread
        self.made_up = made_up
        self._servers: WeakList[Server] = WeakList()

    @property
    def native(self) -> _native.Fabric:
        native = self._native
        if native is None:
            raise _native.Error("the fabric is closed")
        return native

    def close(self) -> None:
        self._native = None

    def finish(self, task: _native.Task[T]) -> T:
        """Runs the loop until the task ends. Any exception, as from Ctrl-C, cancels the task."""
        try:
            while not self.native.wait(task, self._serve(), _SLICE):
                pass
            return task.result()
        finally:
            task.cancel()

    def add_server(self, server: Server) -> None:
        if self.own_thread:
            threading.Thread(target=self._keep_serving, args=(weakref.ref(server),),
                             name="madrigal responder", daemon=True).start()
        else:
            self._servers.add(server)

    def _serve(self) -> int | None:
        """Returns the count of arrivals that it has dealt with."""
        if self.own_thread:
            return None
        arrivals = self.native.arrivals()
        for server in self._servers:
            server._serve()
        return arrivals

    def _keep_serving(self, reference: weakref.ref[Server]) -> None:
        while (native := self._native) is not None:
            arrivals = native.arrivals()
            server = reference()
            if server is None or not server._is_open:
                return
            try:
                server._serve()
            except SystemExit:
                logging.getLogger("madrigal").exception("%r cannot exit from its thread", server)
                continue
            del server  # Or waiting would keep it alive.
            native.wait(None, arrivals, _IDLE_SLICE)
