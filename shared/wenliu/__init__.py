"""Wenliu: a real-time pipeline and search engine for Chinese and English documents."""

from importlib import import_module
from typing import TYPE_CHECKING

from wenliu.errors import IngestError, WenliuError

if TYPE_CHECKING:
    from wenliu.client.client import AsyncClient, Client
    from wenliu.nlp.segmenter.segmenter import Segmenter
    from wenliu.nlp.tagger.tagger import Tagger

__all__ = ["AsyncClient", "Client", "IngestError", "Segmenter", "Tagger", "WenliuError"]

_HOMES = {
    "AsyncClient": "wenliu.client.client",
    "Client": "wenliu.client.client",
    "Segmenter": "wenliu.nlp.segmenter.segmenter",
    "Tagger": "wenliu.nlp.tagger.tagger",
}


def __getattr__(name: str) -> object:
    # On first use, so that a client never waits for Numba to load.
    if name not in _HOMES:
        raise AttributeError(f"module 'wenliu' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
