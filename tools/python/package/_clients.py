"""Queries: SMPs, counters and the subnet administrator's records."""

from __future__ import annotations

import abc
import operator
from collections.abc import Iterable, Mapping
from typing import Any, ClassVar, TypeVar, overload

from . import _native
from ._attribute import CLASSES_BY_NAME, Attribute, hint
from ._fields import Field, Nested
from ._native import Error, InvalidArgumentError, NotFoundError
from ._nodes import NodePort
from ._session import Address, Session, Target
from ._text import encode
from .attributes import PathRecord

A = TypeVar("A", bound=Attribute)
# A target, alone or with its modifier or port.
Query = Target | tuple[Target, int]

GET = 0x01
_SET = 0x02
_GET_TABLE = 0x12


def _parsed(layout: type[Attribute], answer: _native._Answer) -> Attribute | Error:
    assert not isinstance(answer, list)
    return answer if isinstance(answer, Error) else layout(answer)


class _Client:
    _CLASS: ClassVar[int]

    def __init__(self, session: Session) -> None:
        self._session = session
        self._native = _native.open_client(session.native, self._CLASS, 0, None, False)

    def _find(self, attribute: str | type[Attribute]) -> tuple[type[Attribute], int]:
        """The attribute's class and its number."""
        if not isinstance(attribute, (str, type)):
            raise TypeError(f"the attribute's name or class comes first, not {attribute!r}")
        name = attribute if isinstance(attribute, str) else attribute._name
        found = _native.find_attribute(encode(name), self._CLASS)
        if found is None:
            own = [each[0] for each in _native.known_attributes() if each[1] == self._CLASS]
            who = type(self).__name__
            raise NotFoundError(f"{who} has no attribute {name!r}; {hint(name, own)}")
        return CLASSES_BY_NAME[found[0]] if isinstance(attribute, str) else attribute, found[1]

    def __repr__(self) -> str:
        return f"<{type(self).__name__}>"


class _AgentClient(_Client, abc.ABC):
    @abc.abstractmethod
    def _question(self, layout: type[Attribute], target: Target, address: Address,
                  number: int | None) -> _native._Question: ...

    def _question_or_error(self, layout: type[Attribute], target: Target, address: Address | Error,
                           number: int | None) -> _native._Question | Error:
        if isinstance(address, Error):
            return address
        try:
            return self._question(layout, target, address, number)
        except Error as error:
            return error.with_traceback(None)

    def _get(self, attribute: str | type[Attribute], target: Target, number: int | None) -> Any:
        layout, code = self._find(attribute)
        question = self._question(layout, target, self._session.locate(target), number)
        return _parsed(layout, self._session.ask(self._native, GET, code, question))

    @overload
    def get_many(self, attribute: type[A], targets: Iterable[Query]) -> list[A | Error]: ...

    @overload
    def get_many(self, attribute: str, targets: Iterable[Query]) -> list[Any]: ...

    def get_many(self, attribute: str | type[Attribute], targets: Iterable[Query]) -> list[Any]:
        """Asks all at once. The list has each one's answer, or its Error, in the same order."""
        if isinstance(targets, str):
            raise TypeError("the targets must be a list, not one name")
        layout, code = self._find(attribute)
        pairs = [each if isinstance(each, tuple) else (each, None) for each in targets]
        addresses = self._session.locate_all(target for target, _ in pairs)
        questions: list[_native._Question | Error] = [
            self._question_or_error(layout, target, address, number)
            for (target, number), address in zip(pairs, addresses)]
        answers = self._session.ask_all(self._native, GET, code, questions)
        return [_parsed(layout, answer) for answer in answers]


class SmpClient(_AgentClient):
    """Subnet management. The modifier is 0 by default, or for a NodePort's PortInfo its number."""

    _CLASS = 0x01

    @overload
    def get(self, attribute: type[A], target: Target, modifier: int | None = None) -> A: ...

    @overload
    def get(self, attribute: str, target: Target, modifier: int | None = None) -> Any: ...

    def get(self, attribute: str | type[Attribute], target: Target,
            modifier: int | None = None) -> Any:
        return self._get(attribute, target, modifier)

    def set(self, value: A, target: Target, modifier: int | None = None) -> A:
        """Returns the attribute as the target now has it. A port or a block must be named."""
        layout, code = self._find(type(value))
        is_of_port = "PortInfo" in layout._name
        if modifier is None and (
                not isinstance(target, NodePort) if is_of_port else "entries" in layout._fields):
            raise InvalidArgumentError(
                f"which {'port' if is_of_port else 'block'} of {target!r}? Give the modifier too")
        address = self._session.locate(target, afresh=True)
        route, guid, modifier, _, _ = self._question(layout, target, address, modifier)
        data = self._session.ask(self._native, _SET, code, (route, guid, modifier, bytes(value), 0))
        assert isinstance(data, bytes)
        return type(value)(data)

    def _question(self, layout: type[Attribute], target: Target, address: Address,
                  number: int | None) -> _native._Question:
        if number is None and isinstance(target, NodePort) and "PortInfo" in layout._name:
            number = target.number
        return address.route, address.guid, operator.index(number or 0), b"", 0


class PerfClient(_AgentClient):
    """Counters. The port may be left out for a NodePort, and for an adapter's name or Node."""

    _CLASS = 0x04

    @overload
    def get(self, attribute: type[A], target: Target, port: int | None = None) -> A: ...

    @overload
    def get(self, attribute: str, target: Target, port: int | None = None) -> Any: ...

    def get(self, attribute: str | type[Attribute], target: Target, port: int | None = None) -> Any:
        return self._get(attribute, target, port)

    def clear(self, attribute: str | type[Attribute], target: Target,
              port: int | None = None) -> None:
        """Clears every counter of the attribute, on one port.

        PortCounters and PortCountersExtended count apart, and read_counters() shows the higher.
        """
        layout, code = self._find(attribute)
        selects = {name: (1 << field.width) - 1 for name, field in layout._fields.items()
                   if name.startswith("counter_select")}
        if not selects:
            raise InvalidArgumentError(f"{layout.__name__} has no counters")
        address = self._session.locate(target, afresh=True)
        route, guid, _, data, _ = self._question(layout, target, address, port)
        selection = bytes(layout(data, **selects))
        self._session.ask(self._native, _SET, code, (route, guid, 0, selection, 0))

    def _question(self, layout: type[Attribute], target: Target, address: Address,
                  number: int | None) -> _native._Question:
        if "port" not in layout._fields:
            return address.route, address.guid, 0, b"", 0
        port = address.port if number is None else number
        if port is None:
            raise InvalidArgumentError(f"which port of {target!r}? Give its number too")
        return address.route, address.guid, 0, bytes(layout(port=port)), 0


def _searchable_fields(layout: type[Attribute]) -> dict[str, tuple[Field[Any], Field[Any] | None]]:
    """A record's own fields, and those of an attribute inside it with the field that holds that."""
    found: dict[str, tuple[Field[Any], Field[Any] | None]] = {}
    for outer in layout._fields.values():
        if isinstance(outer, Nested):
            found.update((name, (field, outer)) for name, field in outer.layout._fields.items())
    found.update((name, (field, None)) for name, field in layout._fields.items())
    return found


def _sa_question(layout: type[Attribute], where: Mapping[str, object]) -> _native._Question:
    fields = _searchable_fields(layout)
    record, mask = layout(), 0
    for name, value in where.items():
        if name not in fields:
            raise InvalidArgumentError(
                f"{layout.__name__} has no field {name!r}; {hint(name, fields)}")
        field, outer = fields[name]
        if outer is not None:
            name, value = outer.name, getattr(record, outer.name).replace(**{name: value})
        record = record.replace(**{name: value})
        bit = field.bit + (0 if outer is None else outer.bit)
        mask |= _native.component_mask(layout._name, bit, field.width)
    return "", 0, 0, bytes(record), mask


class SaClient(_Client):
    """The subnet administrator. Each keyword is a field that a record must match."""

    _CLASS = 0x03

    @overload
    def get(self, record: type[A], **where: object) -> A: ...

    @overload
    def get(self, record: str, **where: object) -> Any: ...

    def get(self, record: str | type[Attribute], **where: object) -> Any:
        """The one record that matches."""
        layout, code = self._find(record)
        question = _sa_question(layout, where)
        return _parsed(layout, self._session.ask(self._native, GET, code, question))

    @overload
    def get_many(self, record: type[A],
                 queries: Iterable[Mapping[str, object]]) -> list[A | Error]: ...

    @overload
    def get_many(self, record: str, queries: Iterable[Mapping[str, object]]) -> list[Any]: ...

    def get_many(self, record: str | type[Attribute],
                 queries: Iterable[Mapping[str, object]]) -> list[Any]:
        """As get() for each of the queries, all at once. One that fails gives its Error."""
        layout, code = self._find(record)
        questions = [_sa_question(layout, where) for where in queries]
        answers = self._session.ask_all(self._native, GET, code, questions)
        return [_parsed(layout, answer) for answer in answers]

    @overload
    def get_table(self, record: type[A], **where: object) -> list[A]: ...

    @overload
    def get_table(self, record: str, **where: object) -> list[Any]: ...

    def get_table(self, record: str | type[Attribute], **where: object) -> list[Any]:
        """All records that match."""
        layout, code = self._find(record)
        records = self._session.ask(self._native, _GET_TABLE, code, _sa_question(layout, where))
        if not isinstance(records, list) or (records and len(records[0]) < layout._size):
            raise Error(f"the SA's answer is no table of {layout.__name__}")
        return [layout(data) for data in records if len(data) >= layout._size]

    def find_path(self, target: Target) -> PathRecord:
        """A reversible path from this port."""
        route = self._session.locate(target).route
        if not route.isdigit() or int(route) == 0:
            raise InvalidArgumentError(f"a path needs a LID, and {target!r} has none")
        return self.get(PathRecord, source_lid=self._session.native.query()[0],
                        destination_lid=int(route), reversible=True, path_count=1)
