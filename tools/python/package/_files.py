"""Writing a file whole or not at all."""

import os
import pathlib

from ._text import Path


def write_whole(path: Path, data: bytes) -> None:
    if os.path.exists(path) and not os.path.isfile(path):  # Such as /dev/stdout.
        pathlib.Path(path).write_bytes(data)
        return
    final = pathlib.Path(path).resolve()
    draft = final.with_name(f".{final.name}.{os.urandom(4).hex()}.part")
    try:
        with draft.open("xb") as file:
            if final.exists():
                draft.chmod(final.stat().st_mode)
            file.write(data)
        draft.replace(final)
    finally:
        draft.unlink(missing_ok=True)
