from collections.abc import Callable

import pytest

import madrigal
from madrigal import Fabric, Port, Request

CLASS, OUI = 0x30, 0x001405


def answering(fabric: Fabric, handler: Callable[[Request], bytes | int | None]) -> Port:
    port = fabric.open_port("node00007")
    port.open_responder(CLASS, handler, oui=OUI, methods=[1, 2])
    return port


@pytest.mark.parametrize("own_thread", [False, True])
def test_a_responder_gets_the_request_and_answers(own_thread: bool) -> None:
    seen = []

    def reverse(request: Request) -> bytes:
        seen.append(request)
        return request.data[::-1]

    with Fabric("demo", own_thread=own_thread) as fabric, answering(fabric, reverse):
        client = fabric.open_port(timeout=30).open_vendor_client(CLASS, oui=OUI, rmpp=True)
        assert client.request("node00007", 0x10, b"hello", method=2, modifier=5) == b"olleh"
        assert seen == [Request(1, 2, 0x10, 5, b"hello")]
        assert client.request(14, 0x10, b"ab" * 50_000) == b"ba" * 50_000


def test_without_rmpp_zeros_fill_the_mad(fabric: Fabric, port: Port) -> None:
    with answering(fabric, lambda request: b"hi"):
        assert port.open_vendor_client(CLASS, oui=OUI).request(14, 1, b"long") == b"hi" + bytes(214)
    with pytest.raises(ValueError, match="holds 232 bytes"):
        port.open_vendor_client(0x09).request(14, 1, bytes(233))


def test_a_handler_may_refuse_ignore_or_fail(
        fabric: Fabric, port: Port, caplog: pytest.LogCaptureFixture) -> None:
    client = port.open_vendor_client(CLASS, oui=OUI)
    with answering(fabric, lambda request: [0x0C, None, b"ok"][request.modifier]):
        with pytest.raises(madrigal.ResponseError) as refused:
            client.request(14, 1)
        with pytest.raises(madrigal.NoResponseError):
            client.request(14, 1, modifier=1)
        with pytest.raises(madrigal.ResponseError) as failed:
            client.request(14, 1, modifier=3)
        assert client.request(14, 1, modifier=2).startswith(b"ok")
    assert (refused.value.status, failed.value.status) == (0x0C, 0x1C)
    assert "IndexError" in caplog.text


def test_a_handler_may_ask_the_fabric(fabric: Fabric, port: Port) -> None:
    def describe(request: Request) -> bytes:
        return bytes(server.smp.get("NodeDescription", request.source_lid))

    with answering(fabric, describe) as server:
        assert port.open_vendor_client(CLASS, oui=OUI).request(14, 1).startswith(b"node00000 ")


def test_a_slow_handler_is_not_given_the_retries(fabric: Fabric, port: Port) -> None:
    seen = []

    def dawdle(request: Request) -> bytes:
        seen.append(request)
        fabric.run_for(2)
        return b"late"

    with answering(fabric, dawdle):
        assert port.open_vendor_client(CLASS, oui=OUI).request(14, 1).startswith(b"late")
        fabric.run_for(10)
    assert len(seen) == 1


def test_a_reply_that_is_too_long_becomes_an_error(fabric: Fabric, port: Port) -> None:
    with answering(fabric, lambda request: bytes(65 << 20)), pytest.raises(madrigal.ResponseError):
        port.open_vendor_client(CLASS, oui=OUI).request(14, 1)


def test_a_closed_responder_gives_its_method_up(fabric: Fabric, port: Port) -> None:
    server = fabric.open_port("node00007")
    with server.open_responder(CLASS, lambda request: b"first", oui=OUI):
        with pytest.raises(madrigal.Error, match="already|taken"):
            server.open_responder(CLASS, lambda request: b"", oui=OUI)
    server.open_responder(CLASS, lambda request: b"second", oui=OUI)
    assert port.open_vendor_client(CLASS, oui=OUI).request(14, 1).startswith(b"second")


def test_a_responder_keeps_its_port_open(fabric: Fabric, port: Port) -> None:
    with fabric.open_port("node00007").open_responder(CLASS, lambda request: b"here", oui=OUI):
        assert port.open_vendor_client(CLASS, oui=OUI).request(14, 1).startswith(b"here")
