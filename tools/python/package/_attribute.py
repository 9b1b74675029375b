"""The base of the classes in madrigal.attributes."""

from __future__ import annotations

import difflib
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

from . import _native
from ._fields import Field

Self = TypeVar("Self", bound="Attribute")

CLASSES_BY_NAME: dict[str, type[Attribute]] = {}
_BAD_M_KEY_TRAP = 256  # Its details hold the key that was tried.


def hint(name: str, choices: Iterable[str]) -> str:
    """The end of a message about a name that is none of the choices."""
    by_folded = {choice.lower().replace("_", ""): choice for choice in choices}
    for near in difflib.get_close_matches(name.lower().replace("_", ""), by_folded, 1):
        return f"did you mean {by_folded[near]!r}?"
    return "there are " + ", ".join(by_folded.values())


class Attribute:
    """An attribute or an SA record. It cannot be changed, and bytes() gives it as on the wire."""

    __slots__ = ("_bits",)
    _name: ClassVar[str]
    _size: ClassVar[int]
    _fields: ClassVar[dict[str, Field[Any]]]

    def __init_subclass__(cls) -> None:
        own = {name: field for name, field in vars(cls).items() if isinstance(field, Field)}
        if own:
            cls._fields = own
            CLASSES_BY_NAME.setdefault(cls._name, cls)

    def __init__(self, data: bytes = b"", /, **fields: object) -> None:
        """Missing bytes read as zero, and extra ones are ignored."""
        bits = int.from_bytes(bytes(data[:self._size]).ljust(self._size, b"\0"), "big")
        for name, value in fields.items():
            if name not in self._fields:
                raise _native.InvalidArgumentError(self._lacks(name))
            bits = self._fields[name].put(bits, value)
        self._bits: int = bits

    def replace(self: Self, **fields: object) -> Self:
        """A copy with these fields changed."""
        return type(self)(bytes(self), **fields)

    def to_dict(self) -> dict[str, Any]:
        """Each field by its name, keys included. A nested attribute is a dict too."""
        values = {name: getattr(self, name) for name in self._fields}
        return {name: value.to_dict() if isinstance(value, Attribute) else value
                for name, value in values.items()}

    def __bytes__(self) -> bytes:
        return self._bits.to_bytes(self._size, "big")

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Attribute):
            return NotImplemented
        return self._name == other._name and self._bits == other._bits

    def __hash__(self) -> int:
        return hash((self._name, self._bits))

    def __str__(self) -> str:
        return _native.attribute_text(self._name, bytes(self)).rstrip("\n")

    def __repr__(self) -> str:
        shown = {name: field.show(getattr(self, name)) for name, field in self._fields.items()}
        if self._name == "Notice" and getattr(self, "trap") == _BAD_M_KEY_TRAP:
            shown["details"] = "<hidden>"
        return f"{type(self).__name__}({', '.join(map('='.join, shown.items()))})"

    @classmethod
    def _lacks(cls, name: str) -> str:
        return f"{cls.__name__} has no field {name!r}; {hint(name, cls._fields)}"

    if not TYPE_CHECKING:  # A type checker would take any name for a field.
        def __getattr__(self, name: str) -> object:
            raise AttributeError(self._lacks(name))
