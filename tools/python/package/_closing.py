"""What the objects that can be closed have in common."""

import abc
import weakref
from collections.abc import Iterator
from typing import Generic, TypeVar

T = TypeVar("T")
Self = TypeVar("Self", bound="Closing")


class Closing(abc.ABC):
    @abc.abstractmethod
    def close(self) -> None:
        """Ends it now. Closing it again does nothing."""

    def __enter__(self: Self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class WeakList(Generic[T]):
    """Unlike a WeakSet, it keeps its order, and may grow while another thread reads it."""

    def __init__(self) -> None:
        self._members: dict[weakref.ref[T], None] = {}

    def add(self, member: T) -> None:
        for reference in list(self._members):
            if reference() is None:
                self._members.pop(reference, None)
        self._members[weakref.ref(member)] = None

    def __iter__(self) -> Iterator[T]:
        for reference in list(self._members):
            if (member := reference()) is not None:
                yield member
