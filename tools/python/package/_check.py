"""What a check finds."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from . import _native
from ._nodes import NodePort

if TYPE_CHECKING:
    from ._subnet import Subnet


@dataclass(frozen=True)
class Finding:
    severity: str  # "error", "warning" or "note".
    kind: str  # As in the JSON of 'madrigal check', such as "link_rate".
    ports: tuple[NodePort, ...]  # Each stands for its cable too, and port 0 for its switch.
    text: str
    details: tuple[str, ...]

    def __str__(self) -> str:
        places = ", ".join(map(str, self.ports[:3])) + (", ..." if len(self.ports) > 3 else "")
        return ": ".join(filter(None, (self.severity, places, self.text)))


@dataclass(frozen=True)
class Omission:
    check: str
    reason: str
    ports: tuple[NodePort, ...]  # If only these were left out.

    def __str__(self) -> str:
        return f"{self.check}: {self.reason}"


@dataclass(frozen=True)
class CheckReport:
    subnet: Subnet
    findings: tuple[Finding, ...]  # Worst first.
    notes: tuple[Finding, ...]  # Suspect, but perhaps meant.
    not_checked: tuple[Omission, ...]


def report_of(subnet: Subnet, fields: _native._Check) -> CheckReport:
    def findings(rows: list[_native._Finding]) -> tuple[Finding, ...]:
        return tuple(Finding(severity, kind, subnet._ports(ports), text, tuple(details))
                     for severity, kind, ports, text, details in rows)

    omissions = (Omission(check, why, subnet._ports(ports)) for check, why, ports in fields[3])
    return CheckReport(subnet, findings(fields[1]), findings(fields[2]), tuple(omissions))
