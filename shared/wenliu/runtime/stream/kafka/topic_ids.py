"""A topic's id, the only thing that tells it from an earlier topic of the same name.

aiokafka's own Metadata request stops at version 5, and ids came with version 10.
"""

from typing import Any

from aiokafka.protocol import api
from aiokafka.protocol.types import (
    Boolean,
    CompactArray,
    CompactString,
    Int16,
    Int32,
    Int64,
    Schema,
    TaggedFields,
    UnsignedVarInt32,
)

_METADATA = 3
_TEXT = CompactString("utf-8")
_END = ("tags", TaggedFields)
_ID = (("id_high", Int64), ("id_low", Int64))


class _MetadataResponse(api.Response):  # type: ignore[misc]
    API_KEY, API_VERSION = _METADATA, 10
    # It is read only as far as the id of its one topic.
    SCHEMA = Schema(
        ("throttle", Int32),
        (
            "brokers",
            CompactArray(("id", Int32), ("host", _TEXT), ("port", Int32), ("rack", _TEXT), _END),
        ),
        ("cluster", _TEXT),
        ("controller", Int32),
        ("topics", UnsignedVarInt32),
        ("error_code", Int16),
        ("name", _TEXT),
        *_ID,
    )


class _MetadataRequest(api.RequestStruct):  # type: ignore[misc]
    API_KEY, API_VERSION, FLEXIBLE_VERSION = _METADATA, 10, True
    RESPONSE_TYPE = _MetadataResponse
    SCHEMA = Schema(
        ("topics", CompactArray(*_ID, ("name", _TEXT), _END)),
        ("create", Boolean),
        ("cluster_operations", Boolean),
        ("topic_operations", Boolean),
        _END,
    )


class _Request(api.Request[_MetadataRequest]):  # type: ignore[misc]
    API_KEY = _METADATA

    def __init__(self, topic: str) -> None:
        self._topic = topic

    def build(self, _: object) -> _MetadataRequest:
        return _MetadataRequest([(0, 0, self._topic, {})], False, False, False, {})


async def topic_id(client: Any, topic: str) -> str | None:
    """None if there is no such topic."""
    answer = await client.send(client.get_random_node(), _Request(topic))
    return f"{answer.id_high:x}.{answer.id_low:x}" if answer.id_high or answer.id_low else None
