"""A subnet's map."""

from __future__ import annotations

from collections.abc import Iterable

from . import _check, _diff, _native
from ._cached import cached
from ._nodes import Node, NodePort
from ._text import Hosts, Path, encode, encode_hosts

LID_MAX = 0xFFFF


class Subnet:
    """Nodes and cables, as they were discovered or saved. Nothing here asks the fabric."""

    def __init__(self, native: _native.Map) -> None:
        self._map = native

    @cached
    def nodes(self) -> tuple[Node, ...]:
        return tuple(Node(self, index, fields) for index, fields in enumerate(self._map.nodes()))

    @cached
    def cables(self) -> tuple[tuple[NodePort, NodePort], ...]:
        """Each once, with a switch's end first."""
        return tuple((self._port(near), self._port(far)) for near, far in self._map.cables())

    @cached
    def gaps(self) -> tuple[str, ...]:
        """What discovery could not learn. With none, the map is complete."""
        return tuple(self._map.gaps())

    def find_node(self, name: str | int) -> Node:
        """By a name, a LID, or the GUID of the node or of one of its ports."""
        if isinstance(name, str):
            return self.nodes[self._map.find_node(encode(name))]
        return self._find_port(name).node

    def find_nodes(self, hosts: Hosts) -> list[Node]:
        """By names and ranges, such as "gpu[01-18],store1". A host stands for all its adapters."""
        return [self.nodes[index] for index in self._map.find_nodes(encode_hosts(hosts))]

    def check(self, hosts: Hosts | None = None) -> _check.CheckReport:
        """Checks all that needs nothing but the map."""
        return _check.report_of(self, self._map.check(encode_hosts(hosts)))

    def diff(self, after: Subnet) -> list[_diff.Change]:
        """What has changed from this map to a later one."""
        return _diff.changes_between(self, after)

    def diff_plan(self, path: Path) -> _diff.PlanReport:
        """How the cables differ from a plan in a CSV file."""
        return _diff.compare_with_plan(self, path)

    def save_plan(self, path: Path) -> None:
        """Writes the cables as a plan."""
        _diff.save_plan(self, path)

    def __repr__(self) -> str:
        gaps = f" and {len(self.gaps)} gaps" if self.gaps else ""
        return f"<Subnet of {len(self.nodes)} nodes{gaps}>"

    @cached
    def _nodes_by_guid(self) -> dict[int, Node]:
        return {node.guid: node for node in self.nodes}

    @cached
    def _shared_lids(self) -> frozenset[int]:
        return frozenset(self._map.shared_lids())

    def _port(self, reference: _native._Ref) -> NodePort:
        return self.nodes[reference[0]].ports[reference[1]]

    def _ports(self, references: Iterable[_native._Ref | None]) -> tuple[NodePort, ...]:
        # The library's port 0 of an adapter stands for the whole node.
        named = [(self.nodes[each[0]], each[1]) for each in references if each is not None]
        return tuple(node.ports.get(number) or node._end_port() for node, number in named)

    def _find_port(self, name: str | int) -> NodePort:
        if isinstance(name, str):
            return self.find_node(name)._end_port()
        if not 0 <= name < 1 << 64:
            raise _native.InvalidArgumentError(f"{name} is neither a LID nor a GUID")
        found = self._map.find_lid(name) if name <= LID_MAX else self._map.find_port_guid(name)
        if found is not None:
            return self._port(found)
        if name in self._nodes_by_guid:
            return self._nodes_by_guid[name]._end_port()
        what = f"LID {name}" if name <= LID_MAX else f"the GUID {name:#018x}"
        raise _native.NotFoundError(f"no node has {what}")
