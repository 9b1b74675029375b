"""Where traffic goes."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from . import _native
from ._nodes import Node, NodePort
from ._subnet import Subnet


@dataclass(frozen=True)
class Hop:
    description: str
    guid: int = field(repr=False)
    lid: int
    in_port: int | None  # None at the source.
    out_port: int | None  # None at the last node that was reached.


@dataclass(frozen=True)
class RouteTrace:
    hops: tuple[Hop, ...]  # From the source on, as far as the route goes.
    error: _native.Error | None  # If it does not arrive, where and why it ends.
    inactive_link: str | None  # The first that is up but not Active, and so passes only SMPs.


def trace_of(stops: list[_native._Stop], error: _native.Error | None,
             inactive_link: str | None) -> RouteTrace:
    exits = [*(stop[4] for stop in stops[1:]), None]
    hops = (Hop(description, guid, lid, entry if index > 0 else None, exits[index])
            for index, (description, guid, lid, entry, _) in enumerate(stops))
    return RouteTrace(tuple(hops), error, inactive_link)


@dataclass(frozen=True)
class PathCounts:
    subnet: Subnet
    links: dict[NodePort, int] = field(repr=False)  # The paths that leave each port, most first.
    path_count: int  # Of those that arrive. Only these count on the links.
    broken_path_count: int
    left_out: tuple[NodePort, ...]  # The hosts' ports that are not Active or share a LID.


class ForwardingTable(Mapping[int, NodePort]):
    """The port by which a switch sends to each LID that it has a route for."""

    def __init__(self, switch: Node, entries: bytes, is_whole: bool) -> None:
        self.switch = switch
        self.is_whole = is_whole  # Otherwise the switch did not give all of it.
        self._entries = entries

    def __getitem__(self, lid: int) -> NodePort:
        if isinstance(lid, int) and 0 <= lid < len(self._entries):
            if (port := self.switch.ports.get(self._entries[lid])) is not None:
                return port
        raise KeyError(lid)

    def __iter__(self) -> Iterator[int]:
        ports = self.switch.ports
        return (lid for lid, number in enumerate(self._entries) if number in ports)

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __repr__(self) -> str:
        return f"<ForwardingTable of {self.switch.name!r}, with {len(self)} LIDs>"
