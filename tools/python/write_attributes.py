"""Prints madrigal/attributes.py, from the wire tables: write_attributes.py FOLDER_OF_NATIVE"""

import importlib
import keyword
import sys

# Those of the connection manager are left out, with the verbs.
COMMUNICATION_CLASS = 0x07

HEAD = '''"""A class for each attribute and SA record. The build writes it from the wire tables."""

from . import _fields as _f
from ._attribute import Attribute as _Attribute'''


def class_name(attribute: str) -> str:
    return attribute.replace("_", "")


def declaration(name: str, kind: str, bit: int, width: int, form: int, nested: str,
                entry_width: int) -> str:
    extra = {"named": form, "nested": class_name(nested), "entries": entry_width}
    field = "Choice" if kind == "named" else kind.title().replace("_", "")
    arguments = f"{bit}, {width}" + (f", {extra[kind]}" if kind in extra else "")
    return f"{name}{'_' * keyword.iskeyword(name)} = _f.{field}({arguments})"


def main() -> None:
    sys.path.insert(0, sys.argv[1])
    native = importlib.import_module("_native")
    written = set()
    print(HEAD)
    for name, management_class, size, entry_width, fields in native.known_attributes():
        if name in written or management_class == COMMUNICATION_CLASS:
            continue
        written.add(name)
        if entry_width:
            fields = [("entries", "entries", 0, size * 8, 0, "", entry_width)]
        print(f"\n\nclass {class_name(name)}(_Attribute):")
        print(f'    __slots__ = ()\n    _name = "{name}"\n    _size = {size}\n')
        for field in fields:
            print("   ", declaration(*field))


if __name__ == "__main__":
    main()
