from wenliu.v1 import document_pb2 as _document_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Match(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    MATCH_UNSPECIFIED: _ClassVar[Match]
    MATCH_ALL: _ClassVar[Match]
    MATCH_ANY: _ClassVar[Match]
    MATCH_MEANING: _ClassVar[Match]

class Sort(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    SORT_UNSPECIFIED: _ClassVar[Sort]
    SORT_RELEVANCE: _ClassVar[Sort]
    SORT_NEWEST: _ClassVar[Sort]
    SORT_OLDEST: _ClassVar[Sort]

class Scoring(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    SCORING_UNSPECIFIED: _ClassVar[Scoring]
    SCORING_BM25: _ClassVar[Scoring]
    SCORING_TFIDF: _ClassVar[Scoring]

class Interval(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    INTERVAL_UNSPECIFIED: _ClassVar[Interval]
    INTERVAL_AUTO: _ClassVar[Interval]
    INTERVAL_HOUR: _ClassVar[Interval]
    INTERVAL_DAY: _ClassVar[Interval]
    INTERVAL_WEEK: _ClassVar[Interval]
    INTERVAL_MONTH: _ClassVar[Interval]
    INTERVAL_YEAR: _ClassVar[Interval]
    INTERVAL_DECADE: _ClassVar[Interval]
MATCH_UNSPECIFIED: Match
MATCH_ALL: Match
MATCH_ANY: Match
MATCH_MEANING: Match
SORT_UNSPECIFIED: Sort
SORT_RELEVANCE: Sort
SORT_NEWEST: Sort
SORT_OLDEST: Sort
SCORING_UNSPECIFIED: Scoring
SCORING_BM25: Scoring
SCORING_TFIDF: Scoring
INTERVAL_UNSPECIFIED: Interval
INTERVAL_AUTO: Interval
INTERVAL_HOUR: Interval
INTERVAL_DAY: Interval
INTERVAL_WEEK: Interval
INTERVAL_MONTH: Interval
INTERVAL_YEAR: Interval
INTERVAL_DECADE: Interval

class SearchRequest(_message.Message):
    __slots__ = ("query", "match", "limit", "unfold", "page_token", "sort", "filter", "facets", "facet_limit", "histogram", "scoring", "explain", "skip_total", "like", "with_text", "prefix", "fuzzy", "time_zone", "passages", "passage_length", "sort_by", "breakdown", "stats", "queries", "collection")
    QUERY_FIELD_NUMBER: _ClassVar[int]
    MATCH_FIELD_NUMBER: _ClassVar[int]
    LIMIT_FIELD_NUMBER: _ClassVar[int]
    UNFOLD_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    SORT_FIELD_NUMBER: _ClassVar[int]
    FILTER_FIELD_NUMBER: _ClassVar[int]
    FACETS_FIELD_NUMBER: _ClassVar[int]
    FACET_LIMIT_FIELD_NUMBER: _ClassVar[int]
    HISTOGRAM_FIELD_NUMBER: _ClassVar[int]
    SCORING_FIELD_NUMBER: _ClassVar[int]
    EXPLAIN_FIELD_NUMBER: _ClassVar[int]
    SKIP_TOTAL_FIELD_NUMBER: _ClassVar[int]
    LIKE_FIELD_NUMBER: _ClassVar[int]
    WITH_TEXT_FIELD_NUMBER: _ClassVar[int]
    PREFIX_FIELD_NUMBER: _ClassVar[int]
    FUZZY_FIELD_NUMBER: _ClassVar[int]
    TIME_ZONE_FIELD_NUMBER: _ClassVar[int]
    PASSAGES_FIELD_NUMBER: _ClassVar[int]
    PASSAGE_LENGTH_FIELD_NUMBER: _ClassVar[int]
    SORT_BY_FIELD_NUMBER: _ClassVar[int]
    BREAKDOWN_FIELD_NUMBER: _ClassVar[int]
    STATS_FIELD_NUMBER: _ClassVar[int]
    QUERIES_FIELD_NUMBER: _ClassVar[int]
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    query: str
    match: Match
    limit: int
    unfold: bool
    page_token: str
    sort: Sort
    filter: str
    facets: _containers.RepeatedScalarFieldContainer[str]
    facet_limit: int
    histogram: Interval
    scoring: Scoring
    explain: bool
    skip_total: bool
    like: str
    with_text: bool
    prefix: bool
    fuzzy: bool
    time_zone: str
    passages: int
    passage_length: int
    sort_by: str
    breakdown: str
    stats: _containers.RepeatedScalarFieldContainer[str]
    queries: _containers.RepeatedCompositeFieldContainer[NamedQuery]
    collection: str
    def __init__(self, query: _Optional[str] = ..., match: _Optional[_Union[Match, str]] = ..., limit: _Optional[int] = ..., unfold: _Optional[bool] = ..., page_token: _Optional[str] = ..., sort: _Optional[_Union[Sort, str]] = ..., filter: _Optional[str] = ..., facets: _Optional[_Iterable[str]] = ..., facet_limit: _Optional[int] = ..., histogram: _Optional[_Union[Interval, str]] = ..., scoring: _Optional[_Union[Scoring, str]] = ..., explain: _Optional[bool] = ..., skip_total: _Optional[bool] = ..., like: _Optional[str] = ..., with_text: _Optional[bool] = ..., prefix: _Optional[bool] = ..., fuzzy: _Optional[bool] = ..., time_zone: _Optional[str] = ..., passages: _Optional[int] = ..., passage_length: _Optional[int] = ..., sort_by: _Optional[str] = ..., breakdown: _Optional[str] = ..., stats: _Optional[_Iterable[str]] = ..., queries: _Optional[_Iterable[_Union[NamedQuery, _Mapping]]] = ..., collection: _Optional[str] = ...) -> None: ...

class NamedQuery(_message.Message):
    __slots__ = ("name", "query")
    NAME_FIELD_NUMBER: _ClassVar[int]
    QUERY_FIELD_NUMBER: _ClassVar[int]
    name: str
    query: str
    def __init__(self, name: _Optional[str] = ..., query: _Optional[str] = ...) -> None: ...

class SearchResponse(_message.Message):
    __slots__ = ("total", "hits", "next_page_token", "facets", "histogram", "interval", "understood", "corrections", "breakdown", "stats", "queries", "tables", "notices")
    TOTAL_FIELD_NUMBER: _ClassVar[int]
    HITS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    FACETS_FIELD_NUMBER: _ClassVar[int]
    HISTOGRAM_FIELD_NUMBER: _ClassVar[int]
    INTERVAL_FIELD_NUMBER: _ClassVar[int]
    UNDERSTOOD_FIELD_NUMBER: _ClassVar[int]
    CORRECTIONS_FIELD_NUMBER: _ClassVar[int]
    BREAKDOWN_FIELD_NUMBER: _ClassVar[int]
    STATS_FIELD_NUMBER: _ClassVar[int]
    QUERIES_FIELD_NUMBER: _ClassVar[int]
    TABLES_FIELD_NUMBER: _ClassVar[int]
    NOTICES_FIELD_NUMBER: _ClassVar[int]
    total: int
    hits: _containers.RepeatedCompositeFieldContainer[Hit]
    next_page_token: str
    facets: _containers.RepeatedCompositeFieldContainer[Facet]
    histogram: _containers.RepeatedCompositeFieldContainer[Bucket]
    interval: Interval
    understood: str
    corrections: _containers.RepeatedCompositeFieldContainer[Correction]
    breakdown: _containers.RepeatedCompositeFieldContainer[FacetValue]
    stats: _containers.RepeatedCompositeFieldContainer[Stats]
    queries: _containers.RepeatedCompositeFieldContainer[FacetValue]
    tables: _containers.RepeatedCompositeFieldContainer[Table]
    notices: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, total: _Optional[int] = ..., hits: _Optional[_Iterable[_Union[Hit, _Mapping]]] = ..., next_page_token: _Optional[str] = ..., facets: _Optional[_Iterable[_Union[Facet, _Mapping]]] = ..., histogram: _Optional[_Iterable[_Union[Bucket, _Mapping]]] = ..., interval: _Optional[_Union[Interval, str]] = ..., understood: _Optional[str] = ..., corrections: _Optional[_Iterable[_Union[Correction, _Mapping]]] = ..., breakdown: _Optional[_Iterable[_Union[FacetValue, _Mapping]]] = ..., stats: _Optional[_Iterable[_Union[Stats, _Mapping]]] = ..., queries: _Optional[_Iterable[_Union[FacetValue, _Mapping]]] = ..., tables: _Optional[_Iterable[_Union[Table, _Mapping]]] = ..., notices: _Optional[_Iterable[str]] = ...) -> None: ...

class Correction(_message.Message):
    __slots__ = ("typed", "words")
    TYPED_FIELD_NUMBER: _ClassVar[int]
    WORDS_FIELD_NUMBER: _ClassVar[int]
    typed: str
    words: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, typed: _Optional[str] = ..., words: _Optional[_Iterable[str]] = ...) -> None: ...

class Hit(_message.Message):
    __slots__ = ("id", "score", "title", "snippet", "snippet_start", "duplicates", "highlights", "document", "explanation", "passages")
    ID_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    TITLE_FIELD_NUMBER: _ClassVar[int]
    SNIPPET_FIELD_NUMBER: _ClassVar[int]
    SNIPPET_START_FIELD_NUMBER: _ClassVar[int]
    DUPLICATES_FIELD_NUMBER: _ClassVar[int]
    HIGHLIGHTS_FIELD_NUMBER: _ClassVar[int]
    DOCUMENT_FIELD_NUMBER: _ClassVar[int]
    EXPLANATION_FIELD_NUMBER: _ClassVar[int]
    PASSAGES_FIELD_NUMBER: _ClassVar[int]
    id: str
    score: float
    title: str
    snippet: str
    snippet_start: int
    duplicates: int
    highlights: _containers.RepeatedCompositeFieldContainer[Highlight]
    document: _document_pb2.Document
    explanation: _containers.RepeatedCompositeFieldContainer[ScorePart]
    passages: _containers.RepeatedCompositeFieldContainer[Passage]
    def __init__(self, id: _Optional[str] = ..., score: _Optional[float] = ..., title: _Optional[str] = ..., snippet: _Optional[str] = ..., snippet_start: _Optional[int] = ..., duplicates: _Optional[int] = ..., highlights: _Optional[_Iterable[_Union[Highlight, _Mapping]]] = ..., document: _Optional[_Union[_document_pb2.Document, _Mapping]] = ..., explanation: _Optional[_Iterable[_Union[ScorePart, _Mapping]]] = ..., passages: _Optional[_Iterable[_Union[Passage, _Mapping]]] = ...) -> None: ...

class Passage(_message.Message):
    __slots__ = ("text", "start", "end", "score")
    TEXT_FIELD_NUMBER: _ClassVar[int]
    START_FIELD_NUMBER: _ClassVar[int]
    END_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    text: str
    start: int
    end: int
    score: float
    def __init__(self, text: _Optional[str] = ..., start: _Optional[int] = ..., end: _Optional[int] = ..., score: _Optional[float] = ...) -> None: ...

class Highlight(_message.Message):
    __slots__ = ("field", "start", "end", "stands_for")
    FIELD_FIELD_NUMBER: _ClassVar[int]
    START_FIELD_NUMBER: _ClassVar[int]
    END_FIELD_NUMBER: _ClassVar[int]
    STANDS_FOR_FIELD_NUMBER: _ClassVar[int]
    field: str
    start: int
    end: int
    stands_for: str
    def __init__(self, field: _Optional[str] = ..., start: _Optional[int] = ..., end: _Optional[int] = ..., stands_for: _Optional[str] = ...) -> None: ...

class ScorePart(_message.Message):
    __slots__ = ("term", "score", "count", "in_title", "documents", "stands_for")
    TERM_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    COUNT_FIELD_NUMBER: _ClassVar[int]
    IN_TITLE_FIELD_NUMBER: _ClassVar[int]
    DOCUMENTS_FIELD_NUMBER: _ClassVar[int]
    STANDS_FOR_FIELD_NUMBER: _ClassVar[int]
    term: str
    score: float
    count: int
    in_title: bool
    documents: int
    stands_for: str
    def __init__(self, term: _Optional[str] = ..., score: _Optional[float] = ..., count: _Optional[int] = ..., in_title: _Optional[bool] = ..., documents: _Optional[int] = ..., stands_for: _Optional[str] = ...) -> None: ...

class Facet(_message.Message):
    __slots__ = ("name", "values")
    NAME_FIELD_NUMBER: _ClassVar[int]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    name: str
    values: _containers.RepeatedCompositeFieldContainer[FacetValue]
    def __init__(self, name: _Optional[str] = ..., values: _Optional[_Iterable[_Union[FacetValue, _Mapping]]] = ...) -> None: ...

class FacetValue(_message.Message):
    __slots__ = ("value", "count")
    VALUE_FIELD_NUMBER: _ClassVar[int]
    COUNT_FIELD_NUMBER: _ClassVar[int]
    value: str
    count: int
    def __init__(self, value: _Optional[str] = ..., count: _Optional[int] = ...) -> None: ...

class Bucket(_message.Message):
    __slots__ = ("start", "count")
    START_FIELD_NUMBER: _ClassVar[int]
    COUNT_FIELD_NUMBER: _ClassVar[int]
    start: str
    count: int
    def __init__(self, start: _Optional[str] = ..., count: _Optional[int] = ...) -> None: ...

class Table(_message.Message):
    __slots__ = ("name", "rows")
    NAME_FIELD_NUMBER: _ClassVar[int]
    ROWS_FIELD_NUMBER: _ClassVar[int]
    name: str
    rows: _containers.RepeatedCompositeFieldContainer[TableRow]
    def __init__(self, name: _Optional[str] = ..., rows: _Optional[_Iterable[_Union[TableRow, _Mapping]]] = ...) -> None: ...

class TableRow(_message.Message):
    __slots__ = ("value", "count", "breakdown", "stats", "queries")
    VALUE_FIELD_NUMBER: _ClassVar[int]
    COUNT_FIELD_NUMBER: _ClassVar[int]
    BREAKDOWN_FIELD_NUMBER: _ClassVar[int]
    STATS_FIELD_NUMBER: _ClassVar[int]
    QUERIES_FIELD_NUMBER: _ClassVar[int]
    value: str
    count: int
    breakdown: _containers.RepeatedCompositeFieldContainer[FacetValue]
    stats: _containers.RepeatedCompositeFieldContainer[Stats]
    queries: _containers.RepeatedCompositeFieldContainer[FacetValue]
    def __init__(self, value: _Optional[str] = ..., count: _Optional[int] = ..., breakdown: _Optional[_Iterable[_Union[FacetValue, _Mapping]]] = ..., stats: _Optional[_Iterable[_Union[Stats, _Mapping]]] = ..., queries: _Optional[_Iterable[_Union[FacetValue, _Mapping]]] = ...) -> None: ...

class Stats(_message.Message):
    __slots__ = ("name", "count", "min", "max", "mean", "sum")
    NAME_FIELD_NUMBER: _ClassVar[int]
    COUNT_FIELD_NUMBER: _ClassVar[int]
    MIN_FIELD_NUMBER: _ClassVar[int]
    MAX_FIELD_NUMBER: _ClassVar[int]
    MEAN_FIELD_NUMBER: _ClassVar[int]
    SUM_FIELD_NUMBER: _ClassVar[int]
    name: str
    count: int
    min: float
    max: float
    mean: float
    sum: float
    def __init__(self, name: _Optional[str] = ..., count: _Optional[int] = ..., min: _Optional[float] = ..., max: _Optional[float] = ..., mean: _Optional[float] = ..., sum: _Optional[float] = ...) -> None: ...

class ListFieldsRequest(_message.Message):
    __slots__ = ("names", "collection")
    NAMES_FIELD_NUMBER: _ClassVar[int]
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    names: _containers.RepeatedScalarFieldContainer[str]
    collection: str
    def __init__(self, names: _Optional[_Iterable[str]] = ..., collection: _Optional[str] = ...) -> None: ...

class ListFieldsResponse(_message.Message):
    __slots__ = ("fields", "more")
    FIELDS_FIELD_NUMBER: _ClassVar[int]
    MORE_FIELD_NUMBER: _ClassVar[int]
    fields: _containers.RepeatedCompositeFieldContainer[FieldSummary]
    more: bool
    def __init__(self, fields: _Optional[_Iterable[_Union[FieldSummary, _Mapping]]] = ..., more: _Optional[bool] = ...) -> None: ...

class FieldSummary(_message.Message):
    __slots__ = ("name", "query_name", "type", "count", "types", "weight")
    class TypesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: int
        def __init__(self, key: _Optional[str] = ..., value: _Optional[int] = ...) -> None: ...
    NAME_FIELD_NUMBER: _ClassVar[int]
    QUERY_NAME_FIELD_NUMBER: _ClassVar[int]
    TYPE_FIELD_NUMBER: _ClassVar[int]
    COUNT_FIELD_NUMBER: _ClassVar[int]
    TYPES_FIELD_NUMBER: _ClassVar[int]
    WEIGHT_FIELD_NUMBER: _ClassVar[int]
    name: str
    query_name: str
    type: str
    count: int
    types: _containers.ScalarMap[str, int]
    weight: int
    def __init__(self, name: _Optional[str] = ..., query_name: _Optional[str] = ..., type: _Optional[str] = ..., count: _Optional[int] = ..., types: _Optional[_Mapping[str, int]] = ..., weight: _Optional[int] = ...) -> None: ...

class ProposeAliasesRequest(_message.Message):
    __slots__ = ("name", "collection")
    NAME_FIELD_NUMBER: _ClassVar[int]
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    name: str
    collection: str
    def __init__(self, name: _Optional[str] = ..., collection: _Optional[str] = ...) -> None: ...

class ProposeAliasesResponse(_message.Message):
    __slots__ = ("aliases",)
    ALIASES_FIELD_NUMBER: _ClassVar[int]
    aliases: _containers.RepeatedCompositeFieldContainer[Alias]
    def __init__(self, aliases: _Optional[_Iterable[_Union[Alias, _Mapping]]] = ...) -> None: ...

class Alias(_message.Message):
    __slots__ = ("text", "source", "documents", "with_name")
    TEXT_FIELD_NUMBER: _ClassVar[int]
    SOURCE_FIELD_NUMBER: _ClassVar[int]
    DOCUMENTS_FIELD_NUMBER: _ClassVar[int]
    WITH_NAME_FIELD_NUMBER: _ClassVar[int]
    text: str
    source: str
    documents: int
    with_name: int
    def __init__(self, text: _Optional[str] = ..., source: _Optional[str] = ..., documents: _Optional[int] = ..., with_name: _Optional[int] = ...) -> None: ...

class GetDocumentRequest(_message.Message):
    __slots__ = ("id", "collection")
    ID_FIELD_NUMBER: _ClassVar[int]
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    id: str
    collection: str
    def __init__(self, id: _Optional[str] = ..., collection: _Optional[str] = ...) -> None: ...

class GetDocumentResponse(_message.Message):
    __slots__ = ("document",)
    DOCUMENT_FIELD_NUMBER: _ClassVar[int]
    document: _document_pb2.Document
    def __init__(self, document: _Optional[_Union[_document_pb2.Document, _Mapping]] = ...) -> None: ...

class ExportRequest(_message.Message):
    __slots__ = ("query", "match", "filter", "sample", "fold", "time_zone", "collection")
    QUERY_FIELD_NUMBER: _ClassVar[int]
    MATCH_FIELD_NUMBER: _ClassVar[int]
    FILTER_FIELD_NUMBER: _ClassVar[int]
    SAMPLE_FIELD_NUMBER: _ClassVar[int]
    FOLD_FIELD_NUMBER: _ClassVar[int]
    TIME_ZONE_FIELD_NUMBER: _ClassVar[int]
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    query: str
    match: Match
    filter: str
    sample: int
    fold: bool
    time_zone: str
    collection: str
    def __init__(self, query: _Optional[str] = ..., match: _Optional[_Union[Match, str]] = ..., filter: _Optional[str] = ..., sample: _Optional[int] = ..., fold: _Optional[bool] = ..., time_zone: _Optional[str] = ..., collection: _Optional[str] = ...) -> None: ...

class ExportResponse(_message.Message):
    __slots__ = ("documents",)
    DOCUMENTS_FIELD_NUMBER: _ClassVar[int]
    documents: _containers.RepeatedCompositeFieldContainer[_document_pb2.Document]
    def __init__(self, documents: _Optional[_Iterable[_Union[_document_pb2.Document, _Mapping]]] = ...) -> None: ...

class CountDocumentsRequest(_message.Message):
    __slots__ = ("by_collection",)
    BY_COLLECTION_FIELD_NUMBER: _ClassVar[int]
    by_collection: bool
    def __init__(self, by_collection: _Optional[bool] = ...) -> None: ...

class CountDocumentsResponse(_message.Message):
    __slots__ = ("documents", "collections")
    class CollectionsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: int
        def __init__(self, key: _Optional[str] = ..., value: _Optional[int] = ...) -> None: ...
    DOCUMENTS_FIELD_NUMBER: _ClassVar[int]
    COLLECTIONS_FIELD_NUMBER: _ClassVar[int]
    documents: int
    collections: _containers.ScalarMap[str, int]
    def __init__(self, documents: _Optional[int] = ..., collections: _Optional[_Mapping[str, int]] = ...) -> None: ...

class AwaitOriginsRequest(_message.Message):
    __slots__ = ("origins",)
    class OriginsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: int
        value: int
        def __init__(self, key: _Optional[int] = ..., value: _Optional[int] = ...) -> None: ...
    ORIGINS_FIELD_NUMBER: _ClassVar[int]
    origins: _containers.ScalarMap[int, int]
    def __init__(self, origins: _Optional[_Mapping[int, int]] = ...) -> None: ...

class AwaitOriginsResponse(_message.Message):
    __slots__ = ("reached", "origins")
    class OriginsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: int
        value: int
        def __init__(self, key: _Optional[int] = ..., value: _Optional[int] = ...) -> None: ...
    REACHED_FIELD_NUMBER: _ClassVar[int]
    ORIGINS_FIELD_NUMBER: _ClassVar[int]
    reached: bool
    origins: _containers.ScalarMap[int, int]
    def __init__(self, reached: _Optional[bool] = ..., origins: _Optional[_Mapping[int, int]] = ...) -> None: ...
