"""Lists the ports that have counted errors, under the host whose cable they belong to.

    MADRIGAL_FABRIC=demo python3 error_report.py
"""

import sys
from collections import defaultdict

import madrigal


def host_of(port: madrigal.NodePort) -> str:
    """The host at either end of the port's cable."""
    for end in (port, port.peer):
        if end is not None and end.node.type == "ca":
            return end.node.host or str(end.node)
    return "between switches"


def main() -> int:
    with madrigal.Fabric() as fabric:
        sample = fabric.open_port().read_counters()

    lines = defaultdict(list)
    for port, errors in sample.errors.items():
        counts = ", ".join(f"{counter} {value}" for counter, value in errors.items())
        lines[host_of(port)].append(f"  {port}: {counts}")
    for port, error in sample.unread.items():
        lines[host_of(port)].append(f"  {port} was not read: {error}")

    for host in sorted(lines):
        print(host, *sorted(lines[host]), sep="\n")
    for gap in sample.subnet.gaps:
        print("not seen:", gap)
    print(len(sample) - len(sample.errors), "ports have no errors")
    return 1 if lines or sample.subnet.gaps else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except madrigal.Error as failure:
        sys.exit(str(failure))
