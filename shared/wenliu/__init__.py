"""Wenliu: a real-time pipeline and search engine for Chinese and English documents."""

from importlib import import_module
from typing import TYPE_CHECKING

from wenliu.errors import WenliuError

if TYPE_CHECKING:
    from wenliu.client import AsyncClient, Client
    from wenliu.segmenting.segmenter import Segmenter
    from wenliu.tagging.tagger import Tagger

__all__ = ["AsyncClient", "Client", "Segmenter", "Tagger", "WenliuError"]

_HOMES = {
    "AsyncClient": "wenliu.client",
    "Client": "wenliu.client",
    "Segmenter": "wenliu.segmenting.segmenter",
    "Tagger": "wenliu.tagging.tagger",
}


def __getattr__(name: str) -> object:
    # On first use, so that a client never waits for Numba to load.
    if name not in _HOMES:
        raise AttributeError(f"module 'wenliu' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
