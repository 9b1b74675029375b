"""A fabric's saved state."""

from __future__ import annotations

import gzip

from . import _native
from ._check import CheckReport, report_of
from ._files import write_whole
from ._subnet import Subnet
from ._text import Hosts, Path, encode_hosts, encode_path


class Snapshot:
    """A fabric's state at one time. Fabric("sim:FILE") runs one that has been saved."""

    def __init__(self, native: _native.Snapshot) -> None:
        self._native = native
        subnet, warnings, unread = native.contents()
        self.subnet: Subnet = Subnet(subnet)
        self.warnings: tuple[str, ...] = tuple(warnings)  # What was wrong with its file.
        self.unread: tuple[str, ...] = tuple(unread)  # What could not be read from the fabric.

    @staticmethod
    def load(path: Path) -> Snapshot:
        """Reads a snapshot or any other saved form, such as the output of ibnetdiscover."""
        return Snapshot(_native.load_snapshot(encode_path(path)))

    def save(self, path: Path, *, anonymize: bool = False) -> None:
        """Writes it as 'madrigal snapshot' does."""
        write_whole(path, gzip.compress(self._native.to_bytes(anonymize), 6, mtime=0))

    def check(self, hosts: Hosts | None = None) -> CheckReport:
        """Checks what it holds, and names what it lacks."""
        fields = self._native.check(encode_hosts(hosts))
        return report_of(Subnet(fields[0]), fields)

    def __repr__(self) -> str:
        return f"<Snapshot of {len(self.subnet.nodes)} nodes>"
