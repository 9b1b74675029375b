"""Tests with a flaky cable, each on a fabric of its own. One needs perfquery of infiniband-diags.

    pytest test_flaky_cable.py
"""

import re

import pytest

import madrigal


# Without its own thread the fabric runs in virtual time, so timeouts and waits cost nothing.
@pytest.mark.madrigal_fabric(own_thread=False)
def test_a_check_blames_the_cable(madrigal_fabric: madrigal.Fabric) -> None:
    madrigal_fabric.simulation.set_link_loss("node00003", 1, percent=5)

    report = madrigal_fabric.open_port().check(interval=60)

    rising = [finding for finding in report.findings if finding.kind == "counter_rising"]
    blamed = {str(end) for finding in rising for port in finding.ports for end in (port, port.peer)}
    assert blamed == {"node00003 mlx5_0", "leaf0001 port 2"}


def test_perfquery_sees_its_symbol_errors(madrigal_fabric: madrigal.Fabric) -> None:
    subnet = madrigal_fabric.open_port().discover()
    leaf, host = subnet.find_node("leaf0001"), subnet.find_node("node00003")
    madrigal_fabric.simulation.set_link_loss(leaf, 2, percent=50)
    hasty = madrigal_fabric.open_port(timeout=0.01, retries=0)
    answers = hasty.smp.get_many("NodeInfo", [host] * 30)
    assert any(isinstance(answer, madrigal.NoResponseError) for answer in answers)

    output = madrigal_fabric.run(["perfquery", str(leaf.lid), "2"], check=True).stdout

    assert re.search(r"SymbolErrorCounter:\.+[1-9]", output)
