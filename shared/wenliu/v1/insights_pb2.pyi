from wenliu.v1 import search_pb2 as _search_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class WeighedTerm(_message.Message):
    __slots__ = ("term", "score", "type", "documents", "other_documents", "query", "other_query", "timeline")
    TERM_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    TYPE_FIELD_NUMBER: _ClassVar[int]
    DOCUMENTS_FIELD_NUMBER: _ClassVar[int]
    OTHER_DOCUMENTS_FIELD_NUMBER: _ClassVar[int]
    QUERY_FIELD_NUMBER: _ClassVar[int]
    OTHER_QUERY_FIELD_NUMBER: _ClassVar[int]
    TIMELINE_FIELD_NUMBER: _ClassVar[int]
    term: str
    score: float
    type: str
    documents: int
    other_documents: int
    query: str
    other_query: str
    timeline: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, term: _Optional[str] = ..., score: _Optional[float] = ..., type: _Optional[str] = ..., documents: _Optional[int] = ..., other_documents: _Optional[int] = ..., query: _Optional[str] = ..., other_query: _Optional[str] = ..., timeline: _Optional[_Iterable[int]] = ...) -> None: ...

class ListTrendsRequest(_message.Message):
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

class ListTrendsResponse(_message.Message):
    __slots__ = ("terms", "divergence", "after", "past_after", "documents", "past_documents", "before", "timeline", "interval")
    TERMS_FIELD_NUMBER: _ClassVar[int]
    DIVERGENCE_FIELD_NUMBER: _ClassVar[int]
    AFTER_FIELD_NUMBER: _ClassVar[int]
    PAST_AFTER_FIELD_NUMBER: _ClassVar[int]
    DOCUMENTS_FIELD_NUMBER: _ClassVar[int]
    PAST_DOCUMENTS_FIELD_NUMBER: _ClassVar[int]
    BEFORE_FIELD_NUMBER: _ClassVar[int]
    TIMELINE_FIELD_NUMBER: _ClassVar[int]
    INTERVAL_FIELD_NUMBER: _ClassVar[int]
    terms: _containers.RepeatedCompositeFieldContainer[WeighedTerm]
    divergence: float
    after: str
    past_after: str
    documents: int
    past_documents: int
    before: str
    timeline: _containers.RepeatedCompositeFieldContainer[_search_pb2.Bucket]
    interval: _search_pb2.Interval
    def __init__(self, terms: _Optional[_Iterable[_Union[WeighedTerm, _Mapping]]] = ..., divergence: _Optional[float] = ..., after: _Optional[str] = ..., past_after: _Optional[str] = ..., documents: _Optional[int] = ..., past_documents: _Optional[int] = ..., before: _Optional[str] = ..., timeline: _Optional[_Iterable[_Union[_search_pb2.Bucket, _Mapping]]] = ..., interval: _Optional[_Union[_search_pb2.Interval, str]] = ...) -> None: ...

class CompareQueriesRequest(_message.Message):
    __slots__ = ("first", "second", "after", "before", "limit", "filter", "collection", "time_zone")
    FIRST_FIELD_NUMBER: _ClassVar[int]
    SECOND_FIELD_NUMBER: _ClassVar[int]
    AFTER_FIELD_NUMBER: _ClassVar[int]
    BEFORE_FIELD_NUMBER: _ClassVar[int]
    LIMIT_FIELD_NUMBER: _ClassVar[int]
    FILTER_FIELD_NUMBER: _ClassVar[int]
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    TIME_ZONE_FIELD_NUMBER: _ClassVar[int]
    first: str
    second: str
    after: str
    before: str
    limit: int
    filter: str
    collection: str
    time_zone: str
    def __init__(self, first: _Optional[str] = ..., second: _Optional[str] = ..., after: _Optional[str] = ..., before: _Optional[str] = ..., limit: _Optional[int] = ..., filter: _Optional[str] = ..., collection: _Optional[str] = ..., time_zone: _Optional[str] = ...) -> None: ...

class CompareQueriesResponse(_message.Message):
    __slots__ = ("divergence", "first_terms", "second_terms", "first_documents", "second_documents")
    DIVERGENCE_FIELD_NUMBER: _ClassVar[int]
    FIRST_TERMS_FIELD_NUMBER: _ClassVar[int]
    SECOND_TERMS_FIELD_NUMBER: _ClassVar[int]
    FIRST_DOCUMENTS_FIELD_NUMBER: _ClassVar[int]
    SECOND_DOCUMENTS_FIELD_NUMBER: _ClassVar[int]
    divergence: float
    first_terms: _containers.RepeatedCompositeFieldContainer[WeighedTerm]
    second_terms: _containers.RepeatedCompositeFieldContainer[WeighedTerm]
    first_documents: int
    second_documents: int
    def __init__(self, divergence: _Optional[float] = ..., first_terms: _Optional[_Iterable[_Union[WeighedTerm, _Mapping]]] = ..., second_terms: _Optional[_Iterable[_Union[WeighedTerm, _Mapping]]] = ..., first_documents: _Optional[int] = ..., second_documents: _Optional[int] = ...) -> None: ...

class ListTopicsRequest(_message.Message):
    __slots__ = ("query", "after", "before", "count", "all_documents", "filter", "collection", "time_zone")
    QUERY_FIELD_NUMBER: _ClassVar[int]
    AFTER_FIELD_NUMBER: _ClassVar[int]
    BEFORE_FIELD_NUMBER: _ClassVar[int]
    COUNT_FIELD_NUMBER: _ClassVar[int]
    ALL_DOCUMENTS_FIELD_NUMBER: _ClassVar[int]
    FILTER_FIELD_NUMBER: _ClassVar[int]
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    TIME_ZONE_FIELD_NUMBER: _ClassVar[int]
    query: str
    after: str
    before: str
    count: int
    all_documents: bool
    filter: str
    collection: str
    time_zone: str
    def __init__(self, query: _Optional[str] = ..., after: _Optional[str] = ..., before: _Optional[str] = ..., count: _Optional[int] = ..., all_documents: _Optional[bool] = ..., filter: _Optional[str] = ..., collection: _Optional[str] = ..., time_zone: _Optional[str] = ...) -> None: ...

class ListTopicsResponse(_message.Message):
    __slots__ = ("topics", "documents")
    TOPICS_FIELD_NUMBER: _ClassVar[int]
    DOCUMENTS_FIELD_NUMBER: _ClassVar[int]
    topics: _containers.RepeatedCompositeFieldContainer[Topic]
    documents: int
    def __init__(self, topics: _Optional[_Iterable[_Union[Topic, _Mapping]]] = ..., documents: _Optional[int] = ...) -> None: ...

class Topic(_message.Message):
    __slots__ = ("words", "share", "documents", "examples")
    WORDS_FIELD_NUMBER: _ClassVar[int]
    SHARE_FIELD_NUMBER: _ClassVar[int]
    DOCUMENTS_FIELD_NUMBER: _ClassVar[int]
    EXAMPLES_FIELD_NUMBER: _ClassVar[int]
    words: _containers.RepeatedScalarFieldContainer[str]
    share: float
    documents: int
    examples: _containers.RepeatedCompositeFieldContainer[TopicDocument]
    def __init__(self, words: _Optional[_Iterable[str]] = ..., share: _Optional[float] = ..., documents: _Optional[int] = ..., examples: _Optional[_Iterable[_Union[TopicDocument, _Mapping]]] = ...) -> None: ...

class TopicDocument(_message.Message):
    __slots__ = ("id", "title")
    ID_FIELD_NUMBER: _ClassVar[int]
    TITLE_FIELD_NUMBER: _ClassVar[int]
    id: str
    title: str
    def __init__(self, id: _Optional[str] = ..., title: _Optional[str] = ...) -> None: ...

class ProposeWordsRequest(_message.Message):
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

class ProposeWordsResponse(_message.Message):
    __slots__ = ("words",)
    WORDS_FIELD_NUMBER: _ClassVar[int]
    words: _containers.RepeatedCompositeFieldContainer[ProposedWord]
    def __init__(self, words: _Optional[_Iterable[_Union[ProposedWord, _Mapping]]] = ...) -> None: ...

class ProposedWord(_message.Message):
    __slots__ = ("word", "score", "count", "mutual_information", "left_entropy", "right_entropy", "example")
    WORD_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    COUNT_FIELD_NUMBER: _ClassVar[int]
    MUTUAL_INFORMATION_FIELD_NUMBER: _ClassVar[int]
    LEFT_ENTROPY_FIELD_NUMBER: _ClassVar[int]
    RIGHT_ENTROPY_FIELD_NUMBER: _ClassVar[int]
    EXAMPLE_FIELD_NUMBER: _ClassVar[int]
    word: str
    score: float
    count: int
    mutual_information: float
    left_entropy: float
    right_entropy: float
    example: str
    def __init__(self, word: _Optional[str] = ..., score: _Optional[float] = ..., count: _Optional[int] = ..., mutual_information: _Optional[float] = ..., left_entropy: _Optional[float] = ..., right_entropy: _Optional[float] = ..., example: _Optional[str] = ...) -> None: ...

class CompleteQueryRequest(_message.Message):
    __slots__ = ("query", "limit", "filter", "time_zone", "collection")
    QUERY_FIELD_NUMBER: _ClassVar[int]
    LIMIT_FIELD_NUMBER: _ClassVar[int]
    FILTER_FIELD_NUMBER: _ClassVar[int]
    TIME_ZONE_FIELD_NUMBER: _ClassVar[int]
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    query: str
    limit: int
    filter: str
    time_zone: str
    collection: str
    def __init__(self, query: _Optional[str] = ..., limit: _Optional[int] = ..., filter: _Optional[str] = ..., time_zone: _Optional[str] = ..., collection: _Optional[str] = ...) -> None: ...

class CompleteQueryResponse(_message.Message):
    __slots__ = ("suggestions",)
    SUGGESTIONS_FIELD_NUMBER: _ClassVar[int]
    suggestions: _containers.RepeatedCompositeFieldContainer[Suggestion]
    def __init__(self, suggestions: _Optional[_Iterable[_Union[Suggestion, _Mapping]]] = ...) -> None: ...

class CorrectQueryRequest(_message.Message):
    __slots__ = ("query", "limit", "filter", "time_zone", "collection")
    QUERY_FIELD_NUMBER: _ClassVar[int]
    LIMIT_FIELD_NUMBER: _ClassVar[int]
    FILTER_FIELD_NUMBER: _ClassVar[int]
    TIME_ZONE_FIELD_NUMBER: _ClassVar[int]
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    query: str
    limit: int
    filter: str
    time_zone: str
    collection: str
    def __init__(self, query: _Optional[str] = ..., limit: _Optional[int] = ..., filter: _Optional[str] = ..., time_zone: _Optional[str] = ..., collection: _Optional[str] = ...) -> None: ...

class CorrectQueryResponse(_message.Message):
    __slots__ = ("suggestions",)
    SUGGESTIONS_FIELD_NUMBER: _ClassVar[int]
    suggestions: _containers.RepeatedCompositeFieldContainer[Suggestion]
    def __init__(self, suggestions: _Optional[_Iterable[_Union[Suggestion, _Mapping]]] = ...) -> None: ...

class Suggestion(_message.Message):
    __slots__ = ("query", "total")
    QUERY_FIELD_NUMBER: _ClassVar[int]
    TOTAL_FIELD_NUMBER: _ClassVar[int]
    query: str
    total: int
    def __init__(self, query: _Optional[str] = ..., total: _Optional[int] = ...) -> None: ...

class ListRelatedWordsRequest(_message.Message):
    __slots__ = ("word", "limit", "collection")
    WORD_FIELD_NUMBER: _ClassVar[int]
    LIMIT_FIELD_NUMBER: _ClassVar[int]
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    word: str
    limit: int
    collection: str
    def __init__(self, word: _Optional[str] = ..., limit: _Optional[int] = ..., collection: _Optional[str] = ...) -> None: ...

class ListRelatedWordsResponse(_message.Message):
    __slots__ = ("words",)
    WORDS_FIELD_NUMBER: _ClassVar[int]
    words: _containers.RepeatedCompositeFieldContainer[RelatedWord]
    def __init__(self, words: _Optional[_Iterable[_Union[RelatedWord, _Mapping]]] = ...) -> None: ...

class RelatedWord(_message.Message):
    __slots__ = ("word", "similarity")
    WORD_FIELD_NUMBER: _ClassVar[int]
    SIMILARITY_FIELD_NUMBER: _ClassVar[int]
    word: str
    similarity: float
    def __init__(self, word: _Optional[str] = ..., similarity: _Optional[float] = ...) -> None: ...
