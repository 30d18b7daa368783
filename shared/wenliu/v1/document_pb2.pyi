from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Document(_message.Message):
    __slots__ = ("id", "url", "title", "text", "published", "source", "links", "metadata", "language", "category", "category_score", "spam", "spam_score", "duplicate_group", "story", "entities", "places", "keywords", "rank", "ingested", "events", "sentiment", "sentiment_score", "collection")
    ID_FIELD_NUMBER: _ClassVar[int]
    URL_FIELD_NUMBER: _ClassVar[int]
    TITLE_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    PUBLISHED_FIELD_NUMBER: _ClassVar[int]
    SOURCE_FIELD_NUMBER: _ClassVar[int]
    LINKS_FIELD_NUMBER: _ClassVar[int]
    METADATA_FIELD_NUMBER: _ClassVar[int]
    LANGUAGE_FIELD_NUMBER: _ClassVar[int]
    CATEGORY_FIELD_NUMBER: _ClassVar[int]
    CATEGORY_SCORE_FIELD_NUMBER: _ClassVar[int]
    SPAM_FIELD_NUMBER: _ClassVar[int]
    SPAM_SCORE_FIELD_NUMBER: _ClassVar[int]
    DUPLICATE_GROUP_FIELD_NUMBER: _ClassVar[int]
    STORY_FIELD_NUMBER: _ClassVar[int]
    ENTITIES_FIELD_NUMBER: _ClassVar[int]
    PLACES_FIELD_NUMBER: _ClassVar[int]
    KEYWORDS_FIELD_NUMBER: _ClassVar[int]
    RANK_FIELD_NUMBER: _ClassVar[int]
    INGESTED_FIELD_NUMBER: _ClassVar[int]
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    SENTIMENT_FIELD_NUMBER: _ClassVar[int]
    SENTIMENT_SCORE_FIELD_NUMBER: _ClassVar[int]
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    id: str
    url: str
    title: str
    text: str
    published: str
    source: str
    links: _containers.RepeatedScalarFieldContainer[str]
    metadata: str
    language: str
    category: str
    category_score: float
    spam: bool
    spam_score: float
    duplicate_group: str
    story: str
    entities: _containers.RepeatedCompositeFieldContainer[Entity]
    places: _containers.RepeatedScalarFieldContainer[str]
    keywords: _containers.RepeatedScalarFieldContainer[str]
    rank: float
    ingested: str
    events: _containers.RepeatedCompositeFieldContainer[Event]
    sentiment: str
    sentiment_score: float
    collection: str
    def __init__(self, id: _Optional[str] = ..., url: _Optional[str] = ..., title: _Optional[str] = ..., text: _Optional[str] = ..., published: _Optional[str] = ..., source: _Optional[str] = ..., links: _Optional[_Iterable[str]] = ..., metadata: _Optional[str] = ..., language: _Optional[str] = ..., category: _Optional[str] = ..., category_score: _Optional[float] = ..., spam: _Optional[bool] = ..., spam_score: _Optional[float] = ..., duplicate_group: _Optional[str] = ..., story: _Optional[str] = ..., entities: _Optional[_Iterable[_Union[Entity, _Mapping]]] = ..., places: _Optional[_Iterable[str]] = ..., keywords: _Optional[_Iterable[str]] = ..., rank: _Optional[float] = ..., ingested: _Optional[str] = ..., events: _Optional[_Iterable[_Union[Event, _Mapping]]] = ..., sentiment: _Optional[str] = ..., sentiment_score: _Optional[float] = ..., collection: _Optional[str] = ...) -> None: ...

class Entity(_message.Message):
    __slots__ = ("text", "type")
    TEXT_FIELD_NUMBER: _ClassVar[int]
    TYPE_FIELD_NUMBER: _ClassVar[int]
    text: str
    type: str
    def __init__(self, text: _Optional[str] = ..., type: _Optional[str] = ...) -> None: ...

class Event(_message.Message):
    __slots__ = ("type", "text", "roles")
    class RolesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    TYPE_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    ROLES_FIELD_NUMBER: _ClassVar[int]
    type: str
    text: str
    roles: _containers.ScalarMap[str, str]
    def __init__(self, type: _Optional[str] = ..., text: _Optional[str] = ..., roles: _Optional[_Mapping[str, str]] = ...) -> None: ...
