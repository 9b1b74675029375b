from collections.abc import Iterator

import pytest

import madrigal


@pytest.fixture
def fabric() -> Iterator[madrigal.Fabric]:
    """In virtual time."""
    with madrigal.Fabric("demo") as demo:
        yield demo


@pytest.fixture
def port(fabric: madrigal.Fabric) -> madrigal.Port:
    return fabric.open_port()
