"""A model is named arrays in an .npz file, never a pickle."""

import io
import zipfile
from collections.abc import Callable
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from wenliu.errors import InvalidInput

Arrays = dict[str, NDArray[Any]]
Model = TypeVar("Model")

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


def parse_model(content: bytes, name: str, parse: Callable[[Arrays], Model]) -> Model:
    try:
        return parse(unpack(content))
    except (KeyError, ValueError, InvalidInput) as error:
        raise InvalidInput(f"not a {name} model: {error}") from error


def read_model(path: PathLike[str] | str, name: str, parse: Callable[[Arrays], Model]) -> Model:
    try:
        return parse_model(Path(path).read_bytes(), name, parse)
    except InvalidInput as error:
        raise InvalidInput(f"{path} is {error}") from error


def load_shipped(name: str) -> Arrays:
    return unpack((SHIPPED / f"{name}.npz").read_bytes())


def save_shipped(name: str, arrays: Arrays) -> None:
    (SHIPPED / f"{name}.npz").write_bytes(pack(arrays))
