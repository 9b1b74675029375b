import pathlib
import pickle
import subprocess

import pytest

import madrigal
from madrigal import Fabric, Port, Snapshot


def test_the_objects_of_a_map_refer_to_each_other(port: Port) -> None:
    subnet = port.discover()
    assert (len(subnet.nodes), len(subnet.cables), subnet.gaps) == (14, 16, ())
    host = subnet.find_node("node00000")
    end = host.ports[1].peer
    assert end is not None and end.info is not None
    assert (host.host, host.type, host.lid) == ("node00000", "ca", port.lid)
    assert (str(end), end.lid, end.info.state) == ("leaf0000 port 1", 2, "Active")
    assert end.peer is host.ports[1]
    assert subnet.find_node(2) is subnet.find_node(end.node.guid) is end.node
    assert [node.host for node in subnet.find_nodes("node0000[1-2]")] == ["node00001", "node00002"]
    assert port.discover().find_node(1) == host


def test_what_does_not_answer_is_a_gap_and_is_unread(fabric: Fabric, port: Port) -> None:
    subnet = port.discover()
    fabric.simulation.set_silent("node00003", True)
    assert "leaf0001" in port.discover().gaps[0]
    sample = port.read_counters(subnet)
    assert [str(each) for each in sample.unread] == ["node00003 mlx5_0"]
    assert len(sample) == 31 and next(iter(sample.unread)) not in sample


def test_a_sample_has_each_counter_and_picks_out_errors(fabric: Fabric, port: Port) -> None:
    fabric.simulation.set_counter("leaf0001", 3, "link_downs", 4)
    fabric.simulation.set_link_load("leaf0001", 3, 50)
    fabric.run_for(1)
    sample = port.read_counters(traffic=True)
    faulty = port.discover().find_node("leaf0001").ports[3]
    assert sample.errors == {faulty: {"link_downs": 4}}
    assert sample[faulty]["symbol_errors"] == 0
    assert sample[faulty]["transmit_data"] > 10**8
    assert "transmit_data" not in port.read_counters()[faulty]
    assert sum(counters["link_downs"] for counters in sample.values()) == 4


def test_a_check_finds_a_narrow_link(fabric: Fabric, port: Port) -> None:
    assert port.check().findings == ()
    fabric.simulation.set_link_width("leaf0001", 3, "1X")
    fabric.run_for(5)
    for report in (port.check(), port.discover().check(), port.take_snapshot().check()):
        (finding,) = report.findings
        assert finding.kind == "link_rate"
        assert "leaf0001 port 3" in {str(finding.ports[0]), str(finding.ports[0].peer)}
    assert port.check("node0000[0-1]").findings == ()


def test_a_diff_names_nodes_and_cables(fabric: Fabric, port: Port) -> None:
    before = port.discover()
    fabric.simulation.remove_cable("leaf0001", 3)
    fabric.simulation.set_adapter_present("node00007", False)
    changes = {change.kind: change for change in before.diff(port.discover())}
    assert changes["missing_node"].node is before.find_node("node00007")
    assert any(before.find_node("leaf0001").ports[3] in change.before
               for change in before.diff(port.discover()))
    assert port.discover().diff(before)[0].node is before.find_node("node00007")


@pytest.mark.parametrize("separator, encoding", [(",", "utf-8-sig"), (";", "utf-16")])
def test_a_plan_shows_a_missing_cable(fabric: Fabric, port: Port, tmp_path: pathlib.Path,
                                      separator: str, encoding: str) -> None:
    plan = tmp_path / "plan.csv"
    port.discover().save_plan(plan)
    plan.write_text(plan.read_text().replace(",", separator), encoding)
    fabric.simulation.remove_cable("leaf0001", 3)
    report = port.discover().diff_plan(plan)
    assert ([each.kind for each in report.differences], report.matched_count) == (
        ["missing_cable"], 15)


def test_a_trace_follows_the_tables_and_paths_are_counted(port: Port) -> None:
    trace = port.trace_route("node00000", "node00007")
    assert trace.error is None and len(trace.hops) == 5
    tables = {switch.guid: table for switch, table in port.read_forwarding_tables().items()}
    for hop in trace.hops[1:-1]:
        assert tables[hop.guid][trace.hops[-1].lid].number == hop.out_port
        assert tables[hop.guid].is_whole and len(tables[hop.guid]) >= 12
    counts = port.count_paths()
    assert (counts.path_count, counts.broken_path_count) == (56, 0)
    assert counts.links[counts.subnet.find_node("node00002").ports[1]] == 7
    assert "999" in str(port.trace_route(1, 999).error)


def test_snapshots_pass_between_python_and_the_command(
        fabric: Fabric, port: Port, tmp_path: pathlib.Path) -> None:
    ours, theirs = tmp_path / "ours.snapshot", tmp_path / "theirs.snapshot"
    fabric.simulation.set_counter("leaf0001", 3, "symbol_errors", 9)
    port.take_snapshot().save(ours)
    subprocess.run(["madrigal", "snapshot", "--fabric", f"sim:{ours}", theirs], check=True)
    assert Snapshot.load(theirs).subnet.diff(port.discover()) == []
    twin = Fabric(f"sim:{theirs}").open_port()
    assert twin.perf.get("PortCounters", "leaf0001", 3).symbol_errors == 9
    Snapshot.load(theirs).save(ours, anonymize=True)
    assert not {node.guid for node in Snapshot.load(ours).subnet.nodes} & {
        node.guid for node in twin.discover().nodes}


def test_bad_files_are_errors(port: Port, tmp_path: pathlib.Path) -> None:
    path = tmp_path / "file"
    with pytest.raises(madrigal.NotFoundError, match="file"):
        Snapshot.load(path)
    port.take_snapshot().save(path)
    path.write_bytes(path.read_bytes()[:300])
    with pytest.raises(madrigal.Error, match="cut short"):
        Fabric(f"sim:{path}")
    path.write_text("a,b\n")
    with pytest.raises(madrigal.InvalidArgumentError, match="file: "):
        port.discover().diff_plan(path)


def test_a_description_may_hold_any_bytes(tmp_path: pathlib.Path) -> None:
    topology = subprocess.check_output(["madrigal", "ibnetdiscover", "--fabric", "demo"])
    (tmp_path / "net").write_bytes(topology.replace(b"leaf0001", b"bad\xff\x1bname"))
    port = Fabric(f"sim:{tmp_path}/net").open_port()
    node = port.discover().find_node("bad\udcff\x1bname")
    assert node.description == port.smp.get("NodeDescription", node).text == "bad\\xff\x1bname"
    assert port.sa.get("NodeRecord", lid=node.lid).description == node.description
    assert f"{node} {node!r} {node.ports[1]}".isprintable()


def test_a_monitor_tells_each_event_once(fabric: Fabric, port: Port) -> None:
    with port.open_monitor() as monitor:
        assert monitor.run_for(20) == []
        fabric.simulation.set_link_up("leaf0001", 3, False)
        (event,) = monitor.run_for(60)
        assert event.kind == "link_down"
        assert ("leaf0001", 3) in [(each.name, each.port) for each in event.subjects]
        assert monitor.run_for(60) == []
    with pytest.raises(madrigal.Error, match="closed"):
        monitor.run_for(1)


def test_a_local_port_that_is_down_is_no_good_news(fabric: Fabric, port: Port) -> None:
    monitor = port.open_monitor()
    assert monitor.blindness is None
    fabric.simulation.set_link_up("node00000", 1, False)
    assert "the local port is down" in port.discover().gaps[0]
    for read in (port.read_counters, port.read_forwarding_tables):
        with pytest.raises(madrigal.Error, match="is down"):
            read()
    monitor.run_for(60)
    assert "down" in str(monitor.blindness)


def test_what_a_file_lacks_is_said_to_be_made_up(tmp_path: pathlib.Path) -> None:
    saved = tmp_path / "saved"
    subprocess.run(["madrigal", "ibnetdiscover", "--fabric", "demo", saved], check=True)
    twin = Fabric(f"sim:{saved}")
    assert "counters" in twin.made_up
    with pytest.warns(UserWarning, match="lacks counters"):
        twin.open_port().read_counters()
    with pytest.warns(UserWarning, match="lacks routes"):
        twin.open_port().count_paths()


def test_a_plan_may_have_stray_quotes_but_no_open_one(port: Port, tmp_path: pathlib.Path) -> None:
    plan = tmp_path / "plan.csv"
    plan.write_text('from,from_port,to,to_port,note\n"leaf0000" ,3,spine0000,1,"19" rack"\n')
    assert port.discover().diff_plan(plan).matched_count == 1
    plan.write_text('from,from_port,to,to_port\nleaf0000,3,spine0000,1\n"leaf0000,4,spine0001,1\n')
    with pytest.raises(ValueError, match="row 3 opens a quote"):
        port.discover().diff_plan(plan)


def test_a_plan_with_no_cable_does_not_pass(port: Port, tmp_path: pathlib.Path) -> None:
    (tmp_path / "plan.csv").write_text("from;from_port;to;to_port\n")
    with pytest.raises(ValueError, match="no cable below its header"):
        port.discover().diff_plan(tmp_path / "plan.csv")


def test_a_node_cannot_be_pickled(port: Port) -> None:
    with pytest.raises(TypeError, match="cannot be pickled"):
        pickle.dumps(port.discover().nodes[0], protocol=1)


def test_a_shared_lid_is_neither_read_nor_asked(fabric: Fabric, port: Port) -> None:
    fabric.simulation.stop_manager()
    fabric.simulation.set_lid("node00005", 10)
    assert {each.node.host for each in port.read_counters().unread} == {"node00003", "node00005"}
    with pytest.raises(madrigal.Error, match="shares LID 10"):
        port.perf.get("PortCounters", "node00005")


def test_a_name_that_is_not_found_comes_with_a_gap(fabric: Fabric, port: Port) -> None:
    fabric.simulation.set_link_up("node00000", 1, False)
    with pytest.raises(madrigal.NotFoundError, match="the local port is down"):
        port.smp.get("NodeInfo", "leaf0000")
