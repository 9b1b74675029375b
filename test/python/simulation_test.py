import pytest

import madrigal
from madrigal import Fabric, Port
from madrigal.attributes import NodeInfo, PortInfo


def test_cables_are_moved_slowed_and_connected(fabric: Fabric, port: Port) -> None:
    simulation = fabric.simulation
    simulation.remove_cable("leaf0001", 1)
    simulation.move_cable("leaf0002", 1, "leaf0001", 1)
    simulation.connect_cable("leaf0002", 1, "node00002", 1)
    simulation.set_link_speed("leaf0002", 1, "SDR")
    subnet = port.discover()
    assert str(subnet.find_node("node00004").ports[1].peer) == "leaf0001 port 1"
    assert str(subnet.find_node("node00002").ports[1].peer) == "leaf0002 port 1"
    assert subnet.find_node("node00002").ports[1].rate == "4xSDR"


def test_identities_and_the_manager_change(fabric: Fabric, port: Port) -> None:
    fabric.simulation.move_manager(port.discover().find_node("node00007"))
    fabric.run_for(10)
    assert port.smp.get(PortInfo, "0").sm_lid == 14
    fabric.simulation.stop_manager()
    fabric.simulation.set_lid("node00001", 77)
    fabric.simulation.set_guid("node00001", 0xABC000)
    assert port.smp.get(PortInfo, "0,1,2").lid == 77
    assert port.smp.get(NodeInfo, "0,1,2").node_guid == 0xABC000


def test_only_smps_cross_a_stalled_link(fabric: Fabric, port: Port) -> None:
    fabric.simulation.set_link_stalled("node00007", 1, True)
    assert port.smp.get(PortInfo, 14).lid == 14
    with pytest.raises(madrigal.NoResponseError):
        port.perf.get("PortCounters", 14, 1)


def test_a_seed_fixes_what_is_lost() -> None:
    def losses(seed: int) -> list[bool]:
        fabric = Fabric("demo", seed=seed)
        fabric.simulation.set_faults(loss_percent=30, delay_per_hop=1e-6)
        answers = fabric.open_port(retries=0).smp.get_many(NodeInfo, [2] * 50)
        return [isinstance(answer, madrigal.NoResponseError) for answer in answers]

    assert losses(1) == losses(1) != losses(2)


def test_nonsense_is_refused(fabric: Fabric) -> None:
    with pytest.raises(ValueError, match="no link width"):
        fabric.simulation.set_link_width("leaf0000", 1, "5X")
    with pytest.raises(ValueError, match="no counter"):
        fabric.simulation.add_to_counter("leaf0000", 1, "port", 1)
    with pytest.raises(ValueError, match="from 0 to 255"):
        fabric.simulation.set_link_up("leaf0000", 257, False)
    with pytest.raises(ValueError, match="seconds"):
        fabric.run_for(float("nan"))
    with pytest.raises(madrigal.Error, match="own_thread"):
        fabric.run(["true"])


@pytest.mark.madrigal_fabric("sim:fat-tree:6:2")
def test_the_fixture_serves_its_fabric_to_a_program(madrigal_fabric: Fabric) -> None:
    run = madrigal_fabric.run(["smpquery", "-D", "nodedesc", "0"], node="node00017", check=True)
    assert "node00017 mlx5_0" in run.stdout
    assert madrigal_fabric.run(["printenv", "WORD"], env={"WORD": "more"}).stdout == "more\n"
    served = Fabric(madrigal_fabric.environment()["MADRIGAL_FABRIC"])
    served.simulation.set_adapter_present("node00017", False)
    assert len(served.open_port().discover().nodes) == 26
