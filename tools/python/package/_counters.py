"""The counters of a whole subnet."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from . import _native
from ._cached import cached
from ._nodes import NodePort
from ._subnet import Subnet


class CounterSample(Mapping[NodePort, dict[str, int]]):
    """For each port that answered, its counters by name. One that its agent lacks is left out."""

    def __init__(self, subnet: Subnet, native: _native.Sample) -> None:
        self.subnet = subnet
        self._native = native

    @cached
    def errors(self) -> dict[NodePort, dict[str, int]]:
        """Only the error counters that are not 0."""
        errors: dict[NodePort, dict[str, int]] = {}
        for reference, counter, value in self._native.errors():
            errors.setdefault(self.subnet._port(reference), {})[counter] = value
        return errors

    @cached
    def unread(self) -> dict[NodePort, _native.Error]:
        """The ports that could not be read, and why."""
        unread = {}
        for index, number, error in self._native.failures():
            for port in self.subnet.nodes[index].ports.values():
                if port.number == number or (number is None and port._peer is not None):
                    unread[port] = error
        return unread

    @cached
    def _references(self) -> list[_native._Ref]:
        return self._native.ports()

    def __getitem__(self, port: NodePort) -> dict[str, int]:
        if isinstance(port, NodePort):
            is_own = port.node.subnet is self.subnet
            node = port.node if is_own else self.subnet._nodes_by_guid.get(port.node.guid)
            values = None if node is None else self._native.values(node._index, port.number)
            if values is not None:
                return values
        raise KeyError(port)

    def __iter__(self) -> Iterator[NodePort]:
        return map(self.subnet._port, self._references)

    def __len__(self) -> int:
        return len(self._references)

    def __repr__(self) -> str:
        gaps = f", in a map with {len(self.subnet.gaps)} gaps" if self.subnet.gaps else ""
        return (f"<CounterSample of {len(self)} ports, {len(self.errors)} with errors, "
                f"and {len(self.unread)} unread{gaps}>")
