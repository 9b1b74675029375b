"""How a map differs from another, or from a cabling plan."""

from __future__ import annotations

import codecs
import csv
import io
import os
import pathlib
from dataclasses import dataclass
from typing import TYPE_CHECKING

from . import _native
from ._files import write_whole
from ._nodes import Node, NodePort
from ._text import Path, encode

if TYPE_CHECKING:
    from ._subnet import Subnet


@dataclass(frozen=True)
class Change:
    kind: str  # As in the JSON of 'madrigal diff', such as "missing_cable".
    text: str
    node: Node | None  # If a node has come or gone.
    # Otherwise the cable's ends in the earlier map and in the later, where it is there.
    before: tuple[NodePort, ...]
    after: tuple[NodePort, ...]

    def __str__(self) -> str:
        return f"{self.kind}: {self.text}"


@dataclass(frozen=True)
class PlanDifference:
    kind: str  # Such as "miswired_cable".
    text: str
    rows: tuple[int, ...]  # From 1, as a spreadsheet counts.
    ports: tuple[NodePort, ...]

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class PlanReport:
    summary: tuple[str, ...]  # A sentence for each common cause.
    differences: tuple[PlanDifference, ...]
    unplanned: tuple[PlanDifference, ...]  # The cables of which the plan mentions neither end.
    matched_count: int


def changes_between(before: Subnet, after: Subnet) -> list[Change]:
    changes = []
    for kind, text, is_of_node, old, new in before._map.changes(after._map):
        if is_of_node:
            nodes = [side.nodes[end[0]] for side, end in ((before, old[0]), (after, new[0])) if end]
            changes.append(Change(kind, text, nodes[0], (), ()))
        else:
            changes.append(Change(kind, text, None, before._ports(old), after._ports(new)))
    return changes


def _text_of_plan(path: Path) -> str:
    data = pathlib.Path(path).read_bytes()
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16", "replace")
    return data.decode("utf-8-sig", "surrogateescape")


def _sheet_of(plan: str, separator: str) -> list[list[bytes]]:
    # A quote that is never closed swallows every row after it, and so this last one too.
    *rows, last = csv.reader(io.StringIO(plan + "\nend", newline=""), delimiter=separator,
                             skipinitialspace=True)
    if last != ["end"]:
        raise csv.Error(f"row {len(rows) + 1} opens a quote that is never closed")
    return [[encode(cell.strip()) for cell in row] for row in rows]


def compare_with_plan(subnet: Subnet, path: Path) -> PlanReport:
    def differences(found: list[_native._Difference]) -> tuple[PlanDifference, ...]:
        return tuple(PlanDifference(kind, text, tuple(rows), subnet._ports(ports))
                     for kind, text, rows, ports in found)

    plan = _text_of_plan(path)
    refusals = []
    for separator in ",;\t":
        try:
            sheet = _sheet_of(plan, separator)
            summary, wrong, unplanned, matched = subnet._map.compare_with_sheet(sheet)
        except (csv.Error, _native.Error) as refusal:
            refusals.append(refusal)
        else:
            if unplanned and not matched and not wrong:  # As from an export that failed.
                refusals = [csv.Error("the plan has no cable below its header")]
                break
            return PlanReport(tuple(summary), differences(wrong), differences(unplanned), matched)
    raise _native.InvalidArgumentError(f"{os.fspath(path)}: {refusals[0]}")


def save_plan(subnet: Subnet, path: Path) -> None:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(subnet._map.sheet())
    write_whole(path, encode(text.getvalue()))
