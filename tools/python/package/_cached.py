"""A property that is computed once."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

T = TypeVar("T")


class cached(Generic[T]):
    """Unlike functools.cached_property it takes no lock, which a forked child could find held."""

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self._compute = compute
        self.__doc__ = compute.__doc__

    def __get__(self, instance: object, owner: object = None) -> T:
        if instance is None:
            return self  # type: ignore[return-value]
        # If two threads compute it, both get the first one's value.
        value: T = vars(instance).setdefault(self._compute.__name__, self._compute(instance))
        return value
