"""A model is named arrays in an .npz file, never a pickle."""

import io
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wenliu.errors import InvalidInput

Arrays = dict[str, NDArray[Any]]

SHIPPED = Path(__file__).with_name("shipped")


def pack(arrays: Arrays) -> bytes:
    file = io.BytesIO()
    np.savez_compressed(file, allow_pickle=False, **arrays)
    return file.getvalue()


def unpack(content: bytes) -> Arrays:
    try:
        with np.lib.npyio.NpzFile(io.BytesIO(content)) as file:
            return dict(file)
    except (ValueError, zipfile.BadZipFile) as error:
        raise InvalidInput(f"not a Wenliu model file: {error}") from error


def load_shipped(name: str) -> Arrays:
    return unpack((SHIPPED / f"{name}.npz").read_bytes())


def save_shipped(name: str, arrays: Arrays) -> None:
    (SHIPPED / f"{name}.npz").write_bytes(pack(arrays))
