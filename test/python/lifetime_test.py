"""Each case runs in a process of its own, which must end in time, with status 0 and no message."""

import pathlib
import subprocess
import sys
import textwrap

import pytest

PRELUDE = """
import gc, itertools, os, signal, sys, threading, time, weakref
import madrigal

def deaf(**options):
    '''A port whose requests wait for an hour, since its switch does not answer.'''
    fabric = madrigal.Fabric("demo", **options)
    port = fabric.open_port(timeout=3600)
    subnet = port.discover()
    fabric.simulation.set_silent("leaf0000", True)
    return fabric, port, subnet

def interrupt(call):
    threading.Timer(0.03, os.kill, (os.getpid(), signal.SIGINT)).start()
    try:
        call()
    except KeyboardInterrupt:
        return
    sys.exit("it was not interrupted")

signal.signal(signal.SIGINT, signal.default_int_handler)
"""


def run_child(code: str) -> None:
    child = subprocess.run([sys.executable, "-X", "dev", "-c", PRELUDE + textwrap.dedent(code)],
                           capture_output=True, text=True, timeout=60)
    assert (child.returncode, child.stderr) == (0, "")


# The timer's thread could not send the signal if a call kept the GIL.
@pytest.mark.parametrize("options", ["real_time=True", "own_thread=True"])
def test_ctrl_c_ends_each_call_and_the_port_goes_on(options: str) -> None:
    run_child(f"""
        fabric, port, subnet = deaf({options})
        for call in [lambda: port.smp.get("NodeInfo", 2), port.discover, port.take_snapshot,
                     lambda: port.perf.get_many("PortCounters", [(2, 1)] * 1000), port.check,
                     lambda: port.read_counters(subnet), lambda: port.trace_route(1, 14),
                     lambda: fabric.run_for(3600), port.count_paths]:
            interrupt(call)
        fabric.simulation.set_silent("leaf0000", False)
        interrupt(lambda: port.check(interval=3600))
        monitor = port.open_monitor()
        interrupt(lambda: monitor.run_for(3600))
        assert monitor.run_for(0) == []
        assert port.perf.get("PortCounters", 2, 1).port == 1
        assert len(port.discover().nodes) == 14
    """)


def test_ctrl_c_ends_virtual_time_too() -> None:
    run_child("""
        port = madrigal.Fabric("demo").open_port()
        monitor = port.open_monitor()
        interrupt(lambda: monitor.run_for(1e9))
        assert len(port.discover().nodes) == 14
    """)


def test_a_process_ends_during_an_interrupted_sweep() -> None:
    run_child("""
        fabric, port, subnet = deaf(real_time=True)
        interrupt(port.open_monitor)
    """)


def test_closing_ends_the_calls_of_other_threads() -> None:
    run_child("""
        from concurrent.futures import ThreadPoolExecutor
        fabric, port, subnet = deaf(real_time=True)
        with ThreadPoolExecutor(4) as pool:
            calls = [pool.submit(port.discover), pool.submit(port.smp.get, "NodeInfo", 2),
                     pool.submit(fabric.run_for, 3600), pool.submit(port.open_monitor)]
            time.sleep(0.05)
            fabric.close()
            assert all("is closed" in str(call.exception()) for call in calls)
    """)


@pytest.mark.parametrize("own_thread", [False, True])
def test_objects_may_go_in_any_order(own_thread: bool) -> None:
    run_child(f"""
        for order in itertools.permutations(range(4)):
            fabric = madrigal.Fabric("demo", own_thread={own_thread})
            port = fabric.open_port()
            held = [(fabric, fabric.simulation), port, (port.smp, port.open_monitor()),
                    port.open_responder(0x09, lambda request: b"")]
            del fabric, port
            for index in order:
                if held[2]:
                    assert held[2][0].get("NodeInfo", 2).port_count == 4
                held[index] = None
    """)


@pytest.mark.parametrize("own_thread", [False, True])
def test_a_cycle_through_a_handler_is_collected(own_thread: bool) -> None:
    run_child(f"""
        class Server:
            def __init__(self, fabric):
                self.port = fabric.open_port("node00007")
                self.responder = self.port.open_responder(0x09, self.answer)
            def answer(self, request):
                return b"here"

        fabric = madrigal.Fabric("demo", own_thread={own_thread})
        server = Server(fabric)
        assert fabric.open_port().open_vendor_client(0x09).request(14, 1).startswith(b"here")
        server = weakref.ref(server)
        while server() is not None:
            gc.collect()
    """)


@pytest.mark.parametrize("options", ["", "real_time=True", "own_thread=True"])
def test_a_process_ends_while_daemon_threads_are_in_calls(options: str) -> None:
    run_child(f"""
        import logging
        logging.disable()
        fabric = madrigal.Fabric("demo", {options})
        port, server = fabric.open_port(), fabric.open_port("node00007")
        server.open_responder(0x09, lambda request: 1 // request.modifier)
        client, monitor = port.open_vendor_client(0x09), port.open_monitor()

        def repeat(call):
            while True:
                try:
                    call()
                except madrigal.Error:
                    pass

        for call in [port.discover, lambda: client.request(14, 1), lambda: fabric.run_for(3600),
                     lambda: port.smp.get("PortInfo", 2, 99), lambda: monitor.run_for(3600),
                     lambda: madrigal.Fabric("demo", own_thread=True).open_port()]:
            threading.Thread(target=repeat, args=(call,), daemon=True).start()

        class Slow:  # So that each thread wants the GIL back while the interpreter is ending.
            def __del__(self, sleep=time.sleep):
                sleep(0.1)

        sys.slow = Slow()
        time.sleep(0.1)
    """)


def test_a_forked_child_gets_errors_and_leaves_its_parent_alone() -> None:
    run_child("""
        fabric = madrigal.Fabric("demo", own_thread=True)
        port = fabric.open_port()
        responder, monitor = port.open_responder(0x09, lambda request: b""), port.open_monitor()
        smp, socket = port.smp, fabric.environment()["MADRIGAL_FABRIC"]
        if os.fork() == 0:
            for call in [port.discover, lambda: smp.get("NodeInfo", 2), lambda: fabric.run_for(1),
                         lambda: monitor.run_for(1), fabric.open_port, fabric.environment,
                         lambda: fabric.simulation.stop_manager()]:
                try:
                    call()
                    sys.exit("a call worked in the child")
                except madrigal.Error as error:
                    assert "parent process" in str(error), error
            fabric.close()
            assert len(madrigal.Fabric(socket).open_port().discover().nodes) == 14
            sys.exit(0)
        assert os.wait()[1] == 0
        assert len(madrigal.Fabric(socket).open_port().discover().nodes) == 14
    """)


def test_the_socket_is_gone_after_exit() -> None:
    code = ("import madrigal; fabric = madrigal.Fabric('demo', own_thread=True);"
            "print(fabric.environment()['MADRIGAL_FABRIC'], end='')")
    name = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert name.startswith("daemon:/")
    assert not pathlib.Path(name.removeprefix("daemon:")).parent.exists()
