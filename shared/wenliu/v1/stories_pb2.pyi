from wenliu.v1 import search_pb2 as _search_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Story(_message.Message):
    __slots__ = ("id", "headline", "headline_id", "keywords", "entities", "documents", "sources", "top_sources", "timeline", "interval", "matches", "query", "all_documents")
    ID_FIELD_NUMBER: _ClassVar[int]
    HEADLINE_FIELD_NUMBER: _ClassVar[int]
    HEADLINE_ID_FIELD_NUMBER: _ClassVar[int]
    KEYWORDS_FIELD_NUMBER: _ClassVar[int]
    ENTITIES_FIELD_NUMBER: _ClassVar[int]
    DOCUMENTS_FIELD_NUMBER: _ClassVar[int]
    SOURCES_FIELD_NUMBER: _ClassVar[int]
    TOP_SOURCES_FIELD_NUMBER: _ClassVar[int]
    TIMELINE_FIELD_NUMBER: _ClassVar[int]
    INTERVAL_FIELD_NUMBER: _ClassVar[int]
    MATCHES_FIELD_NUMBER: _ClassVar[int]
    QUERY_FIELD_NUMBER: _ClassVar[int]
    ALL_DOCUMENTS_FIELD_NUMBER: _ClassVar[int]
    id: str
    headline: str
    headline_id: str
    keywords: _containers.RepeatedScalarFieldContainer[str]
    entities: _containers.RepeatedCompositeFieldContainer[_search_pb2.FacetValue]
    documents: int
    sources: int
    top_sources: _containers.RepeatedCompositeFieldContainer[_search_pb2.FacetValue]
    timeline: _containers.RepeatedCompositeFieldContainer[_search_pb2.Bucket]
    interval: _search_pb2.Interval
    matches: int
    query: str
    all_documents: int
    def __init__(self, id: _Optional[str] = ..., headline: _Optional[str] = ..., headline_id: _Optional[str] = ..., keywords: _Optional[_Iterable[str]] = ..., entities: _Optional[_Iterable[_Union[_search_pb2.FacetValue, _Mapping]]] = ..., documents: _Optional[int] = ..., sources: _Optional[int] = ..., top_sources: _Optional[_Iterable[_Union[_search_pb2.FacetValue, _Mapping]]] = ..., timeline: _Optional[_Iterable[_Union[_search_pb2.Bucket, _Mapping]]] = ..., interval: _Optional[_Union[_search_pb2.Interval, str]] = ..., matches: _Optional[int] = ..., query: _Optional[str] = ..., all_documents: _Optional[int] = ...) -> None: ...

class ListStoriesRequest(_message.Message):
    __slots__ = ("query", "after", "before", "limit", "filter", "collection", "time_zone")
    QUERY_FIELD_NUMBER: _ClassVar[int]
    AFTER_FIELD_NUMBER: _ClassVar[int]
    BEFORE_FIELD_NUMBER: _ClassVar[int]
    LIMIT_FIELD_NUMBER: _ClassVar[int]
    FILTER_FIELD_NUMBER: _ClassVar[int]
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    TIME_ZONE_FIELD_NUMBER: _ClassVar[int]
    query: str
    after: str
    before: str
    limit: int
    filter: str
    collection: str
    time_zone: str
    def __init__(self, query: _Optional[str] = ..., after: _Optional[str] = ..., before: _Optional[str] = ..., limit: _Optional[int] = ..., filter: _Optional[str] = ..., collection: _Optional[str] = ..., time_zone: _Optional[str] = ...) -> None: ...

class ListStoriesResponse(_message.Message):
    __slots__ = ("stories", "after")
    STORIES_FIELD_NUMBER: _ClassVar[int]
    AFTER_FIELD_NUMBER: _ClassVar[int]
    stories: _containers.RepeatedCompositeFieldContainer[Story]
    after: str
    def __init__(self, stories: _Optional[_Iterable[_Union[Story, _Mapping]]] = ..., after: _Optional[str] = ...) -> None: ...

class GetStoryRequest(_message.Message):
    __slots__ = ("id", "query", "after", "before", "filter", "limit", "page_token", "collection", "time_zone")
    ID_FIELD_NUMBER: _ClassVar[int]
    QUERY_FIELD_NUMBER: _ClassVar[int]
    AFTER_FIELD_NUMBER: _ClassVar[int]
    BEFORE_FIELD_NUMBER: _ClassVar[int]
    FILTER_FIELD_NUMBER: _ClassVar[int]
    LIMIT_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    TIME_ZONE_FIELD_NUMBER: _ClassVar[int]
    id: str
    query: str
    after: str
    before: str
    filter: str
    limit: int
    page_token: str
    collection: str
    time_zone: str
    def __init__(self, id: _Optional[str] = ..., query: _Optional[str] = ..., after: _Optional[str] = ..., before: _Optional[str] = ..., filter: _Optional[str] = ..., limit: _Optional[int] = ..., page_token: _Optional[str] = ..., collection: _Optional[str] = ..., time_zone: _Optional[str] = ...) -> None: ...

class GetStoryResponse(_message.Message):
    __slots__ = ("story", "hits", "next_page_token")
    STORY_FIELD_NUMBER: _ClassVar[int]
    HITS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    story: Story
    hits: _containers.RepeatedCompositeFieldContainer[_search_pb2.Hit]
    next_page_token: str
    def __init__(self, story: _Optional[_Union[Story, _Mapping]] = ..., hits: _Optional[_Iterable[_Union[_search_pb2.Hit, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...
