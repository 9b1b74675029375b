"""Text on its way to the library, which takes bytes."""

import contextlib
import os
from collections.abc import Iterable, Iterator

from ._native import InvalidArgumentError

Path = str | os.PathLike[str]
# "gpu[01-18],store1", or several such.
Hosts = str | Iterable[str]


def encode(text: str) -> bytes:
    return str.encode(text, errors="surrogateescape")


def encode_path(path: Path | None) -> bytes:
    encoded = b"" if path is None else os.fsencode(path)
    if b"\0" in encoded:
        raise InvalidArgumentError("a path cannot hold a zero byte")
    return encoded


def encode_hosts(hosts: Hosts | None) -> bytes:
    if hosts is None:
        return b""
    listed = hosts if isinstance(hosts, str) else ",".join(hosts)
    if not listed:  # The library would take it for all hosts.
        raise InvalidArgumentError("the list of hosts is empty")
    return encode(listed)


@contextlib.contextmanager
def hiding_arguments(message: str) -> Iterator[None]:
    """For a native call that is given keys, since its own TypeError would print every argument."""
    try:
        yield
    except TypeError:
        raise InvalidArgumentError(message) from None
