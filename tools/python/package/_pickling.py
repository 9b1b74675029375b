"""With the oldest protocols, pickling one of pybind11's objects would abort the process."""

import copyreg
from typing import NoReturn

from . import _native


def _refuse(native: object) -> NoReturn:
    raise TypeError("fabrics, maps and their nodes cannot be pickled; save a snapshot or the GUIDs")


def refuse_native_objects() -> None:
    for each in vars(_native).values():
        if isinstance(each, type) and not issubclass(each, Exception):
            copyreg.pickle(each, _refuse)
