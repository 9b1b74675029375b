import json
import pickle
import subprocess
from ipaddress import IPv6Address

import pytest

from madrigal import InvalidArgumentError, Port
from madrigal.attributes import (NodeDescription, NodeInfo, NodeRecord, PathRecord, PKeyTable,
                                 PortInfo, ServiceRecord)


def test_a_named_value_is_its_name_and_has_its_code(port: Port) -> None:
    info = port.smp.get(PortInfo, "leaf0000", 3)
    assert (info.link_width_active, info.link_width_active.code) == ("4X", 2)
    assert f"{info.state}" == "Active"
    assert info.mtu_cap == 4096
    assert info.client_reregister is False


def test_the_fields_are_those_of_the_command(port: Port) -> None:
    def command(*options: str) -> str:
        return subprocess.check_output(
            ["madrigal", "smpquery", "--fabric", "demo", *options, "portinfo", "2", "3"], text=True)

    def find_fields(tree: dict[str, object]) -> dict[str, object]:
        inner = [find_fields(each) for each in tree.values() if isinstance(each, dict)]
        return tree if "lid" in tree and "state" in tree else next(filter(None, inner), {})

    info = port.smp.get(PortInfo, 2, 3)
    theirs = find_fields(json.loads(command("--json")))
    for name, ours in info.to_dict().items():
        if name != "m_key":
            expected = theirs[name]
            is_number_as_text = isinstance(ours, int) and isinstance(expected, str)
            assert ours == (int(str(expected), 0) if is_number_as_text else expected), name
    assert "LinkState:.......................Active" in str(info)
    assert "LinkState:.......................Active" in command()


def test_a_changed_copy_differs_only_in_those_bits() -> None:
    info = PortInfo(b"\xff" * 64).replace(lid=0x1234, state="down", neighbor_mtu=2048)
    assert bytes(info) == b"\xff" * 16 + b"\x12\x34" + b"\xff" * 14 + b"\xf1\xff\xff\xff\x4f" + (
        b"\xff" * 27)
    assert pickle.loads(pickle.dumps(info)) == info


def test_each_kind_of_field_keeps_its_value() -> None:
    assert PathRecord(source_gid="fe80::1").source_gid == IPv6Address("fe80::1")
    assert NodeRecord(node_info=NodeInfo(port_count=3)).node_info.port_count == 3
    assert PKeyTable(entries=[0xFFFF, 1]).entries == (0xFFFF, 1) + (0,) * 30
    assert ServiceRecord(data8=b"ab").data8 == b"ab" + bytes(14)
    assert NodeDescription(text=b"caf\xc3\xa9 \xff").text == "caf\xe9 \\xff"


@pytest.mark.parametrize("field, value, hint", [
    ("lid", 65536, "16 bits"), ("lid", -1, "16 bits"), ("state", "Up", "Active"),
    ("mtu_cap", 5, "4096"), ("lids", 1, "did you mean 'lid'")])
def test_a_value_that_does_not_fit_is_refused(field: str, value: object, hint: str) -> None:
    with pytest.raises(InvalidArgumentError, match=hint):
        PortInfo(**{field: value})


def test_a_wrong_name_suggests_the_right_one() -> None:
    with pytest.raises(AttributeError, match="did you mean 'link_width_active'"):
        getattr(PortInfo(), "LinkWidthActive")
    with pytest.raises(AttributeError, match="read-only"):
        setattr(PortInfo(), "lid", 3)


def test_a_key_is_shown_only_when_asked_for() -> None:
    info = PortInfo(m_key=0x5EC12E7)
    assert "5ec12e7" not in repr(info) + str(info)
    assert str(0x5EC12E7) not in repr(info)
    assert info.m_key == 0x5EC12E7
