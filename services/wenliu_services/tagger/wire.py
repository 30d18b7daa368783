"""Names as the protobuf bytes of `Document.entities`, so that Python makes no object for each."""

import numpy as np

from wenliu.core.columns import ENTITY_TYPES
from wenliu.core.text.folding import Folded, stored_span
from wenliu.core.text.kinds import SPACE
from wenliu.native.jit import I32, U8, U32, inline, kernel
from wenliu.native.protobuf import LENGTH_BYTES, write_length, write_utf8
from wenliu.v1.document_pb2 import Document, Entity

# A name's row: its text, a span of that text's folded characters, and an index of ENTITY_TYPES.
TEXT, START, END, KIND = range(4)

_ENTITY_TAG = Document(entities=[Entity()]).SerializeToString()[:-1]
_TEXT_TAG = Entity(text=" ").SerializeToString()[:-2]
_GAP = bytes(LENGTH_BYTES)
# All that comes before the text of an entity of each type.
HEADERS = np.array(
    [
        [*_ENTITY_TAG, *_GAP, *Entity(type=kind).SerializeToString(), *_TEXT_TAG, *_GAP]
        for kind in ENTITY_TYPES
    ],
    np.uint8,
)
HEADER_BYTES, ENTITY_STARTS = HEADERS.shape[1], len(_ENTITY_TAG) + LENGTH_BYTES


@kernel
def encode_names(folded: Folded, stored: U32, names: I32, bounds: I32) -> tuple[U8, I32]:
    """Names as they were stored, but for one space in place of any white space inside.

    Document `d` has the names from `bounds[d]`, and gets the bytes from `ends[d]`.
    """
    kinds, sources, lengths = folded.kinds, folded.sources, folded.lengths
    room = 0
    for name in range(len(names)):
        source, last = _stored_span(folded, names[name, TEXT], names[name, START], names[name, END])
        room += HEADER_BYTES + 4 * (last - source)
    message = np.empty(room, np.uint8)
    ends, size, title = np.zeros_like(bounds), 0, 0
    for document in range(len(bounds) - 1):
        for name in range(bounds[document], bounds[document + 1]):
            text, start, end = names[name, TEXT], names[name, START], names[name, END]
            first, header = folded.bounds[text], size
            origin = title + text % 2 * lengths[2 * document]
            source, last = _stored_span(folded, text, start, end)
            for at in range(HEADER_BYTES):
                message[header + at] = HEADERS[names[name, KIND], at]
            size += HEADER_BYTES
            for at in range(start, end):
                following = sources[first + at + 1] if at + 1 < end else last
                if kinds[first + at] != SPACE:
                    for place in range(origin + source, origin + following):
                        size = write_utf8(message, size, stored[place])
                elif message[size - 1] != ord(" "):
                    size = write_utf8(message, size, ord(" "))
                source = following
            write_length(message, header + ENTITY_STARTS, size)
            write_length(message, header + HEADER_BYTES, size)
        title += lengths[2 * document] + lengths[2 * document + 1]
        ends[document + 1] = size
    return message[:size], ends


@inline
def _stored_span(folded: Folded, text: int, start: int, end: int) -> tuple[int, int]:
    sources = folded.sources[folded.bounds[text] : folded.bounds[text + 1]]
    return stored_span(sources, folded.lengths[text], start, end)
