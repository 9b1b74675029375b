"""Compares the cables with a plan, and looks for links that run below their best rate.

    MADRIGAL_FABRIC=demo python3 check_cabling.py plan.csv
"""

import sys

import madrigal


def main(plan: str) -> int:
    with madrigal.Fabric() as fabric:
        subnet = fabric.open_port().discover()

    report = subnet.diff_plan(plan)
    slow = [finding for finding in subnet.check().findings if finding.kind == "link_rate"]
    for difference in report.differences + report.unplanned:
        print(f"{difference.kind}: {difference}")
    for finding in slow:
        print(finding)
    print(report.matched_count, "cables are as planned")
    return 1 if report.differences or report.unplanned or slow else 0


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit("usage: check_cabling.py PLAN")
    try:
        sys.exit(main(sys.argv[1]))
    except (madrigal.Error, OSError) as failure:
        sys.exit(str(failure))
