"""The pytest plugin that gives a test its own fabric."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    import madrigal


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line(
        "markers", "madrigal_fabric(name, **options): the arguments of the test's madrigal.Fabric")


@pytest.fixture
def madrigal_fabric(request: pytest.FixtureRequest) -> Iterator[madrigal.Fabric]:
    """An embedded fabric for this test alone: "demo" with its own thread, unless a mark says else.

    Its run() runs any program on it.
    """
    # Every run of pytest on the machine loads this plugin, and few need the library.
    import madrigal

    mark = request.node.get_closest_marker("madrigal_fabric")
    args, options = (mark.args, dict(mark.kwargs)) if mark else ((), {})
    if not args:
        options.setdefault("name", "demo")
    options.setdefault("own_thread", True)
    with madrigal.Fabric(*args, **options) as fabric:
        yield fabric
