"""Faults on an embedded fabric."""

from __future__ import annotations

from . import _native
from ._loop import Loop
from ._nodes import Node, name_for_library as _name

# A name, a GUID or a node of a map.
NodeName = str | int | Node


class Simulation:
    """Changes an embedded fabric. Traps, sweeps and events follow as its time passes."""

    def __init__(self, loop: Loop) -> None:
        self._loop = loop
        self._open()  # So that any other fabric fails here.

    def _open(self) -> _native.Simulation:
        # It is not kept, since it would keep a closed fabric running.
        return _native.open_simulation(self._loop.native)

    def set_faults(self, *, loss_percent: float = 0, duplicate_percent: float = 0,
                   reorder_percent: float = 0, reorder_delay_max: float = 0.001,
                   delay_per_hop: float = 0, agent_delay: float = 0,
                   agent_queue_max: int = 0) -> None:
        """Sets all faults of the whole fabric, so with no arguments it heals them."""
        self._open().set_faults(loss_percent, duplicate_percent, reorder_percent,
                                reorder_delay_max, delay_per_hop, agent_delay, agent_queue_max)

    def set_link_up(self, node: NodeName, port: int, up: bool) -> None:
        """Pulls a cable out or puts it back."""
        self._open().set_link_up(_name(node), port, up)

    def set_link_width(self, node: NodeName, port: int, width: str) -> None:
        """Makes a cable carry no more than a width such as "1X"."""
        self._open().set_link_width(_name(node), port, width)

    def set_link_speed(self, node: NodeName, port: int, speed: str) -> None:
        """Makes a cable carry no more than a speed such as "SDR"."""
        self._open().set_link_speed(_name(node), port, speed)

    def set_link_loss(self, node: NodeName, port: int, percent: float) -> None:
        """Makes a cable flaky. It loses packets, and both its ends count symbol errors."""
        self._open().set_link_loss(_name(node), port, percent)

    def set_link_load(self, node: NodeName, port: int, percent: float, *,
                      wait_percent: float = 0) -> None:
        """Moves the port's counters as if it sent at this share of its rate."""
        self._open().set_link_load(_name(node), port, (percent, wait_percent))

    def set_link_stalled(self, node: NodeName, port: int, stalled: bool) -> None:
        """A stalled link stays Active, but only SMPs cross it."""
        self._open().set_link_stalled(_name(node), port, stalled)

    def connect_cable(self, node: NodeName, port: int, other_node: NodeName,
                      other_port: int) -> None:
        self._open().connect_cable(_name(node), port, _name(other_node), other_port)

    def move_cable(self, node: NodeName, port: int, to_node: NodeName, to_port: int) -> None:
        """Takes the end that is in the first port to the second."""
        self._open().move_cable(_name(node), port, _name(to_node), to_port)

    def remove_cable(self, node: NodeName, port: int) -> None:
        self._open().remove_cable(_name(node), port)

    def set_lid(self, node: NodeName, lid: int) -> None:
        """It may be another node's too, until the manager's next sweep."""
        self._open().set_lid(_name(node), lid)

    def set_guid(self, node: NodeName, guid: int) -> None:
        self._open().set_guid(_name(node), guid)

    def set_silent(self, node: NodeName, silent: bool) -> None:
        """A silent node drops all that is addressed to it. A switch still forwards."""
        self._open().set_silent(_name(node), silent)

    def set_adapter_present(self, node: NodeName, present: bool) -> None:
        """Takes a host's adapter or a whole switch away, or brings it back."""
        self._open().set_adapter_present(_name(node), present)

    def move_manager(self, node: NodeName) -> None:
        self._open().move_manager(_name(node))

    def stop_manager(self) -> None:
        self._open().stop_manager()

    def add_to_counter(self, node: NodeName, port: int, counter: str, amount: int) -> None:
        """The counter is a field of PortCountersExtended, such as "symbol_errors"."""
        self._open().add_to_counter(_name(node), port, counter, amount)

    def set_counter(self, node: NodeName, port: int, counter: str, value: int) -> None:
        self._open().set_counter(_name(node), port, counter, value)

    def __repr__(self) -> str:
        return "<Simulation>"
