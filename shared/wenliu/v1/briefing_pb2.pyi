from wenliu.v1 import insights_pb2 as _insights_pb2
from wenliu.v1 import search_pb2 as _search_pb2
from wenliu.v1 import stories_pb2 as _stories_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class GetBriefingRequest(_message.Message):
    __slots__ = ("query", "after", "before", "language", "format", "timezone", "filter", "collection")
    class Format(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        FORMAT_UNSPECIFIED: _ClassVar[GetBriefingRequest.Format]
        TEXT: _ClassVar[GetBriefingRequest.Format]
        MARKDOWN: _ClassVar[GetBriefingRequest.Format]
        HTML: _ClassVar[GetBriefingRequest.Format]
    FORMAT_UNSPECIFIED: GetBriefingRequest.Format
    TEXT: GetBriefingRequest.Format
    MARKDOWN: GetBriefingRequest.Format
    HTML: GetBriefingRequest.Format
    QUERY_FIELD_NUMBER: _ClassVar[int]
    AFTER_FIELD_NUMBER: _ClassVar[int]
    BEFORE_FIELD_NUMBER: _ClassVar[int]
    LANGUAGE_FIELD_NUMBER: _ClassVar[int]
    FORMAT_FIELD_NUMBER: _ClassVar[int]
    TIMEZONE_FIELD_NUMBER: _ClassVar[int]
    FILTER_FIELD_NUMBER: _ClassVar[int]
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    query: str
    after: str
    before: str
    language: str
    format: GetBriefingRequest.Format
    timezone: str
    filter: str
    collection: str
    def __init__(self, query: _Optional[str] = ..., after: _Optional[str] = ..., before: _Optional[str] = ..., language: _Optional[str] = ..., format: _Optional[_Union[GetBriefingRequest.Format, str]] = ..., timezone: _Optional[str] = ..., filter: _Optional[str] = ..., collection: _Optional[str] = ...) -> None: ...

class GetBriefingResponse(_message.Message):
    __slots__ = ("title", "content", "briefing")
    TITLE_FIELD_NUMBER: _ClassVar[int]
    CONTENT_FIELD_NUMBER: _ClassVar[int]
    BRIEFING_FIELD_NUMBER: _ClassVar[int]
    title: str
    content: str
    briefing: Briefing
    def __init__(self, title: _Optional[str] = ..., content: _Optional[str] = ..., briefing: _Optional[_Union[Briefing, _Mapping]] = ...) -> None: ...

class Briefing(_message.Message):
    __slots__ = ("query", "filter", "language", "period", "previous", "interval", "stories", "negative", "sources", "terms")
    QUERY_FIELD_NUMBER: _ClassVar[int]
    FILTER_FIELD_NUMBER: _ClassVar[int]
    LANGUAGE_FIELD_NUMBER: _ClassVar[int]
    PERIOD_FIELD_NUMBER: _ClassVar[int]
    PREVIOUS_FIELD_NUMBER: _ClassVar[int]
    INTERVAL_FIELD_NUMBER: _ClassVar[int]
    STORIES_FIELD_NUMBER: _ClassVar[int]
    NEGATIVE_FIELD_NUMBER: _ClassVar[int]
    SOURCES_FIELD_NUMBER: _ClassVar[int]
    TERMS_FIELD_NUMBER: _ClassVar[int]
    query: str
    filter: str
    language: str
    period: Coverage
    previous: Coverage
    interval: _search_pb2.Interval
    stories: _containers.RepeatedCompositeFieldContainer[BriefingStory]
    negative: _containers.RepeatedCompositeFieldContainer[Quotation]
    sources: _containers.RepeatedCompositeFieldContainer[BriefingSource]
    terms: _containers.RepeatedCompositeFieldContainer[_insights_pb2.WeighedTerm]
    def __init__(self, query: _Optional[str] = ..., filter: _Optional[str] = ..., language: _Optional[str] = ..., period: _Optional[_Union[Coverage, _Mapping]] = ..., previous: _Optional[_Union[Coverage, _Mapping]] = ..., interval: _Optional[_Union[_search_pb2.Interval, str]] = ..., stories: _Optional[_Iterable[_Union[BriefingStory, _Mapping]]] = ..., negative: _Optional[_Iterable[_Union[Quotation, _Mapping]]] = ..., sources: _Optional[_Iterable[_Union[BriefingSource, _Mapping]]] = ..., terms: _Optional[_Iterable[_Union[_insights_pb2.WeighedTerm, _Mapping]]] = ...) -> None: ...

class Coverage(_message.Message):
    __slots__ = ("after", "before", "query", "total", "timeline", "partial")
    AFTER_FIELD_NUMBER: _ClassVar[int]
    BEFORE_FIELD_NUMBER: _ClassVar[int]
    QUERY_FIELD_NUMBER: _ClassVar[int]
    TOTAL_FIELD_NUMBER: _ClassVar[int]
    TIMELINE_FIELD_NUMBER: _ClassVar[int]
    PARTIAL_FIELD_NUMBER: _ClassVar[int]
    after: str
    before: str
    query: str
    total: Tally
    timeline: _containers.RepeatedCompositeFieldContainer[TallyBucket]
    partial: bool
    def __init__(self, after: _Optional[str] = ..., before: _Optional[str] = ..., query: _Optional[str] = ..., total: _Optional[_Union[Tally, _Mapping]] = ..., timeline: _Optional[_Iterable[_Union[TallyBucket, _Mapping]]] = ..., partial: _Optional[bool] = ...) -> None: ...

class Tally(_message.Message):
    __slots__ = ("documents", "negative", "neutral", "positive")
    DOCUMENTS_FIELD_NUMBER: _ClassVar[int]
    NEGATIVE_FIELD_NUMBER: _ClassVar[int]
    NEUTRAL_FIELD_NUMBER: _ClassVar[int]
    POSITIVE_FIELD_NUMBER: _ClassVar[int]
    documents: int
    negative: int
    neutral: int
    positive: int
    def __init__(self, documents: _Optional[int] = ..., negative: _Optional[int] = ..., neutral: _Optional[int] = ..., positive: _Optional[int] = ...) -> None: ...

class TallyBucket(_message.Message):
    __slots__ = ("start", "tally")
    START_FIELD_NUMBER: _ClassVar[int]
    TALLY_FIELD_NUMBER: _ClassVar[int]
    start: str
    tally: Tally
    def __init__(self, start: _Optional[str] = ..., tally: _Optional[_Union[Tally, _Mapping]] = ...) -> None: ...

class BriefingStory(_message.Message):
    __slots__ = ("story", "tally", "reports")
    STORY_FIELD_NUMBER: _ClassVar[int]
    TALLY_FIELD_NUMBER: _ClassVar[int]
    REPORTS_FIELD_NUMBER: _ClassVar[int]
    story: _stories_pb2.Story
    tally: Tally
    reports: _containers.RepeatedCompositeFieldContainer[Quotation]
    def __init__(self, story: _Optional[_Union[_stories_pb2.Story, _Mapping]] = ..., tally: _Optional[_Union[Tally, _Mapping]] = ..., reports: _Optional[_Iterable[_Union[Quotation, _Mapping]]] = ...) -> None: ...

class BriefingSource(_message.Message):
    __slots__ = ("name", "tally", "previous_documents")
    NAME_FIELD_NUMBER: _ClassVar[int]
    TALLY_FIELD_NUMBER: _ClassVar[int]
    PREVIOUS_DOCUMENTS_FIELD_NUMBER: _ClassVar[int]
    name: str
    tally: Tally
    previous_documents: int
    def __init__(self, name: _Optional[str] = ..., tally: _Optional[_Union[Tally, _Mapping]] = ..., previous_documents: _Optional[int] = ...) -> None: ...

class Quotation(_message.Message):
    __slots__ = ("id", "title", "sentence", "url", "source", "time")
    ID_FIELD_NUMBER: _ClassVar[int]
    TITLE_FIELD_NUMBER: _ClassVar[int]
    SENTENCE_FIELD_NUMBER: _ClassVar[int]
    URL_FIELD_NUMBER: _ClassVar[int]
    SOURCE_FIELD_NUMBER: _ClassVar[int]
    TIME_FIELD_NUMBER: _ClassVar[int]
    id: str
    title: str
    sentence: str
    url: str
    source: str
    time: str
    def __init__(self, id: _Optional[str] = ..., title: _Optional[str] = ..., sentence: _Optional[str] = ..., url: _Optional[str] = ..., source: _Optional[str] = ..., time: _Optional[str] = ...) -> None: ...
