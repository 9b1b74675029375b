"""The kinds of field, each of which turns some bits of an attribute into a value and back."""

from __future__ import annotations

import abc
import functools
import operator
from ipaddress import IPv6Address
from typing import TYPE_CHECKING, Any, Generic, NoReturn, TypeVar, overload

from . import _native
from ._native import InvalidArgumentError
from ._text import encode

if TYPE_CHECKING:
    from ._attribute import Attribute

T = TypeVar("T")
A = TypeVar("A", bound="Attribute")
F = TypeVar("F", bound="Field[Any]")


class Named(str):
    """A value that has a name, such as "Active" or "4X". Its number on the wire is `code`."""

    code: int


@functools.cache
def _named(form: int, code: int) -> Named:
    named = Named(_native.code_text(form, code))
    named.code = code
    return named


class Field(abc.ABC, Generic[T]):
    def __init__(self, bit: int, width: int) -> None:
        self.bit = bit
        self.width = width

    def __set_name__(self, owner: type[Attribute], name: str) -> None:
        self.name = name
        self._shift = owner._size * 8 - self.bit - self.width
        self._mask = (1 << self.width) - 1

    @overload
    def __get__(self: F, attribute: None, owner: object = None) -> F: ...

    @overload
    def __get__(self, attribute: Attribute, owner: object = None) -> T: ...

    def __get__(self, attribute: Attribute | None, owner: object = None) -> object:
        if attribute is None:
            return self
        return self.decode(attribute._bits >> self._shift & self._mask)

    def __set__(self, attribute: Attribute, value: NoReturn) -> None:
        raise AttributeError(f"{self.name} is read-only; replace() gives a changed copy")

    def put(self, bits: int, value: object) -> int:
        """The bits of a whole attribute, with this field changed."""
        code = self.encode(value)
        if not 0 <= code <= self._mask:
            raise self._refusal(value, f"it has {self.width} bits")
        return bits & ~(self._mask << self._shift) | code << self._shift

    @abc.abstractmethod
    def decode(self, code: int) -> T: ...

    def encode(self, value: Any) -> int:
        return operator.index(value)

    def show(self, value: T) -> str:
        return repr(value)

    def _refusal(self, value: object, reason: str) -> InvalidArgumentError:
        shown = "that" if isinstance(self, (Key, KeyBytes)) else repr(value)
        return InvalidArgumentError(f"{self.name} cannot be {shown}: {reason}")

    def _code_of_bytes(self, value: bytes) -> int:
        size = self.width // 8
        if len(value) > size:
            raise self._refusal(value, f"it has {size} bytes")
        return int.from_bytes(value.ljust(size, b"\0"), "big")


class Number(Field[int]):
    def decode(self, code: int) -> int:
        return code


class Hex(Number):
    def show(self, value: int) -> str:
        return hex(value)


class Key(Number):
    def show(self, value: int) -> str:
        return "<hidden>"


class Flag(Field[bool]):
    def decode(self, code: int) -> bool:
        return code != 0


class Mtu(Field[int]):
    """In bytes, or 0 for a code that stands for no size."""

    _SIZES = (0, 256, 512, 1024, 2048, 4096)

    def decode(self, code: int) -> int:
        return self._SIZES[code] if code < len(self._SIZES) else 0

    def encode(self, value: Any) -> int:
        if value not in self._SIZES:
            raise self._refusal(value, f"it is one of {self._SIZES}")
        return self._SIZES.index(value)


class Choice(Field[Named]):
    def __init__(self, bit: int, width: int, form: int) -> None:
        super().__init__(bit, width)
        self._form = form

    def decode(self, code: int) -> Named:
        return _named(self._form, code)

    def encode(self, value: Any) -> int:
        if not isinstance(value, str):
            return operator.index(value)
        choices = [self.decode(code) for code in range(min(1 << self.width, 256))]
        for choice in choices:
            if choice.lower() == value.lower():
                return choice.code
        names = [each for each in choices if "?" not in each and "undefined" not in each]
        raise self._refusal(value, "it takes a code or a name, such as " + ", ".join(names[:8]))


class Gid(Field[IPv6Address]):
    def decode(self, code: int) -> IPv6Address:
        return IPv6Address(code)

    def encode(self, value: Any) -> int:
        try:
            return int(IPv6Address(value))
        except ValueError:
            raise self._refusal(value, "it is a GID, written as an IPv6 address") from None


class Bytes(Field[bytes]):
    def decode(self, code: int) -> bytes:
        return code.to_bytes(self.width // 8, "big")

    def encode(self, value: Any) -> int:
        return self._code_of_bytes(bytes(memoryview(value)))


class KeyBytes(Bytes):
    def show(self, value: bytes) -> str:
        return "<hidden>"


class Text(Field[str]):
    def decode(self, code: int) -> str:
        text = code.to_bytes(self.width // 8, "big").partition(b"\0")[0]
        return text.decode(errors="backslashreplace")

    def encode(self, value: Any) -> int:
        return self._code_of_bytes(value if isinstance(value, bytes) else encode(value))


class Entries(Field[tuple[int, ...]]):
    def __init__(self, bit: int, width: int, entry_width: int) -> None:
        super().__init__(bit, width)
        self._entry_width = entry_width

    def decode(self, code: int) -> tuple[int, ...]:
        step = self._entry_width
        mask = (1 << step) - 1
        return tuple(code >> shift & mask for shift in range(self.width - step, -1, -step))

    def encode(self, value: Any) -> int:
        entries = [operator.index(entry) for entry in value]
        spare = self.width - len(entries) * self._entry_width
        if spare < 0 or any(entry >> self._entry_width for entry in entries):
            count = self.width // self._entry_width
            raise self._refusal(value, f"it has {count} entries of {self._entry_width} bits")
        code = 0
        for entry in entries:
            code = code << self._entry_width | entry
        return code << spare


class Nested(Field[A]):
    def __init__(self, bit: int, width: int, layout: type[A]) -> None:
        super().__init__(bit, width)
        self.layout = layout

    def decode(self, code: int) -> A:
        return self.layout(code.to_bytes(self.width // 8, "big"))

    def encode(self, value: Any) -> int:
        if not isinstance(value, self.layout):
            raise self._refusal(value, f"it is a {self.layout.__name__}")
        return self._code_of_bytes(bytes(value)[:self.width // 8])
