from wenliu.v1 import search_pb2 as _search_pb2
from wenliu.v1 import synonyms_pb2 as _synonyms_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class DescribeShardRequest(_message.Message):
    __slots__ = ("origins", "by_collection")
    class OriginsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: int
        value: int
        def __init__(self, key: _Optional[int] = ..., value: _Optional[int] = ...) -> None: ...
    ORIGINS_FIELD_NUMBER: _ClassVar[int]
    BY_COLLECTION_FIELD_NUMBER: _ClassVar[int]
    origins: _containers.ScalarMap[int, int]
    by_collection: bool
    def __init__(self, origins: _Optional[_Mapping[int, int]] = ..., by_collection: _Optional[bool] = ...) -> None: ...

class DescribeShardResponse(_message.Message):
    __slots__ = ("documents", "origins", "collections")
    class DocumentsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: int
        value: int
        def __init__(self, key: _Optional[int] = ..., value: _Optional[int] = ...) -> None: ...
    class OriginsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: int
        value: int
        def __init__(self, key: _Optional[int] = ..., value: _Optional[int] = ...) -> None: ...
    class CollectionsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: int
        value: CollectionSizes
        def __init__(self, key: _Optional[int] = ..., value: _Optional[_Union[CollectionSizes, _Mapping]] = ...) -> None: ...
    DOCUMENTS_FIELD_NUMBER: _ClassVar[int]
    ORIGINS_FIELD_NUMBER: _ClassVar[int]
    COLLECTIONS_FIELD_NUMBER: _ClassVar[int]
    documents: _containers.ScalarMap[int, int]
    origins: _containers.ScalarMap[int, int]
    collections: _containers.MessageMap[int, CollectionSizes]
    def __init__(self, documents: _Optional[_Mapping[int, int]] = ..., origins: _Optional[_Mapping[int, int]] = ..., collections: _Optional[_Mapping[int, CollectionSizes]] = ...) -> None: ...

class CollectionSizes(_message.Message):
    __slots__ = ("documents",)
    class DocumentsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: int
        def __init__(self, key: _Optional[str] = ..., value: _Optional[int] = ...) -> None: ...
    DOCUMENTS_FIELD_NUMBER: _ClassVar[int]
    documents: _containers.ScalarMap[str, int]
    def __init__(self, documents: _Optional[_Mapping[str, int]] = ...) -> None: ...

class ShardQuery(_message.Message):
    __slots__ = ("request", "statistics", "excluded", "expansion")
    REQUEST_FIELD_NUMBER: _ClassVar[int]
    STATISTICS_FIELD_NUMBER: _ClassVar[int]
    EXCLUDED_FIELD_NUMBER: _ClassVar[int]
    EXPANSION_FIELD_NUMBER: _ClassVar[int]
    request: _search_pb2.SearchRequest
    statistics: bytes
    excluded: bytes
    expansion: Expansion
    def __init__(self, request: _Optional[_Union[_search_pb2.SearchRequest, _Mapping]] = ..., statistics: _Optional[bytes] = ..., excluded: _Optional[bytes] = ..., expansion: _Optional[_Union[Expansion, _Mapping]] = ...) -> None: ...

class Expansion(_message.Message):
    __slots__ = ("now", "synonyms", "prefix", "fuzzy", "completions", "corrections", "meaning")
    NOW_FIELD_NUMBER: _ClassVar[int]
    SYNONYMS_FIELD_NUMBER: _ClassVar[int]
    PREFIX_FIELD_NUMBER: _ClassVar[int]
    FUZZY_FIELD_NUMBER: _ClassVar[int]
    COMPLETIONS_FIELD_NUMBER: _ClassVar[int]
    CORRECTIONS_FIELD_NUMBER: _ClassVar[int]
    MEANING_FIELD_NUMBER: _ClassVar[int]
    now: int
    synonyms: _containers.RepeatedCompositeFieldContainer[_synonyms_pb2.SynonymRule]
    prefix: bool
    fuzzy: bool
    completions: _containers.RepeatedCompositeFieldContainer[_search_pb2.Correction]
    corrections: _containers.RepeatedCompositeFieldContainer[_search_pb2.Correction]
    meaning: Meaning
    def __init__(self, now: _Optional[int] = ..., synonyms: _Optional[_Iterable[_Union[_synonyms_pb2.SynonymRule, _Mapping]]] = ..., prefix: _Optional[bool] = ..., fuzzy: _Optional[bool] = ..., completions: _Optional[_Iterable[_Union[_search_pb2.Correction, _Mapping]]] = ..., corrections: _Optional[_Iterable[_Union[_search_pb2.Correction, _Mapping]]] = ..., meaning: _Optional[_Union[Meaning, _Mapping]] = ...) -> None: ...

class Meaning(_message.Message):
    __slots__ = ("synonyms", "weights", "score", "coverage")
    class Synonyms(_message.Message):
        __slots__ = ("phrase", "wordings")
        PHRASE_FIELD_NUMBER: _ClassVar[int]
        WORDINGS_FIELD_NUMBER: _ClassVar[int]
        phrase: int
        wordings: _containers.RepeatedScalarFieldContainer[str]
        def __init__(self, phrase: _Optional[int] = ..., wordings: _Optional[_Iterable[str]] = ...) -> None: ...
    SYNONYMS_FIELD_NUMBER: _ClassVar[int]
    WEIGHTS_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    COVERAGE_FIELD_NUMBER: _ClassVar[int]
    synonyms: _containers.RepeatedCompositeFieldContainer[Meaning.Synonyms]
    weights: bytes
    score: float
    coverage: float
    def __init__(self, synonyms: _Optional[_Iterable[_Union[Meaning.Synonyms, _Mapping]]] = ..., weights: _Optional[bytes] = ..., score: _Optional[float] = ..., coverage: _Optional[float] = ...) -> None: ...

class MeasureMeaningRequest(_message.Message):
    __slots__ = ("partitions", "query")
    PARTITIONS_FIELD_NUMBER: _ClassVar[int]
    QUERY_FIELD_NUMBER: _ClassVar[int]
    partitions: _containers.RepeatedScalarFieldContainer[int]
    query: ShardQuery
    def __init__(self, partitions: _Optional[_Iterable[int]] = ..., query: _Optional[_Union[ShardQuery, _Mapping]] = ...) -> None: ...

class MeasureMeaningResponse(_message.Message):
    __slots__ = ("counts", "leaders")
    COUNTS_FIELD_NUMBER: _ClassVar[int]
    LEADERS_FIELD_NUMBER: _ClassVar[int]
    counts: bytes
    leaders: bytes
    def __init__(self, counts: _Optional[bytes] = ..., leaders: _Optional[bytes] = ...) -> None: ...

class ProposeWordingsRequest(_message.Message):
    __slots__ = ("partitions", "query")
    PARTITIONS_FIELD_NUMBER: _ClassVar[int]
    QUERY_FIELD_NUMBER: _ClassVar[int]
    partitions: _containers.RepeatedScalarFieldContainer[int]
    query: ShardQuery
    def __init__(self, partitions: _Optional[_Iterable[int]] = ..., query: _Optional[_Union[ShardQuery, _Mapping]] = ...) -> None: ...

class ProposeWordingsResponse(_message.Message):
    __slots__ = ("matches", "completions", "corrections")
    MATCHES_FIELD_NUMBER: _ClassVar[int]
    COMPLETIONS_FIELD_NUMBER: _ClassVar[int]
    CORRECTIONS_FIELD_NUMBER: _ClassVar[int]
    matches: int
    completions: _containers.RepeatedCompositeFieldContainer[Candidate]
    corrections: _containers.RepeatedCompositeFieldContainer[Candidate]
    def __init__(self, matches: _Optional[int] = ..., completions: _Optional[_Iterable[_Union[Candidate, _Mapping]]] = ..., corrections: _Optional[_Iterable[_Union[Candidate, _Mapping]]] = ...) -> None: ...

class Candidate(_message.Message):
    __slots__ = ("typed", "text", "channel_score", "documents")
    TYPED_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    CHANNEL_SCORE_FIELD_NUMBER: _ClassVar[int]
    DOCUMENTS_FIELD_NUMBER: _ClassVar[int]
    typed: str
    text: str
    channel_score: float
    documents: int
    def __init__(self, typed: _Optional[str] = ..., text: _Optional[str] = ..., channel_score: _Optional[float] = ..., documents: _Optional[int] = ...) -> None: ...

class MeasureTermsRequest(_message.Message):
    __slots__ = ("partitions", "query")
    PARTITIONS_FIELD_NUMBER: _ClassVar[int]
    QUERY_FIELD_NUMBER: _ClassVar[int]
    partitions: _containers.RepeatedScalarFieldContainer[int]
    query: ShardQuery
    def __init__(self, partitions: _Optional[_Iterable[int]] = ..., query: _Optional[_Union[ShardQuery, _Mapping]] = ...) -> None: ...

class MeasureTermsResponse(_message.Message):
    __slots__ = ("statistics",)
    STATISTICS_FIELD_NUMBER: _ClassVar[int]
    statistics: bytes
    def __init__(self, statistics: _Optional[bytes] = ...) -> None: ...

class RankMatchesRequest(_message.Message):
    __slots__ = ("partitions", "query", "depth", "shortlist")
    PARTITIONS_FIELD_NUMBER: _ClassVar[int]
    QUERY_FIELD_NUMBER: _ClassVar[int]
    DEPTH_FIELD_NUMBER: _ClassVar[int]
    SHORTLIST_FIELD_NUMBER: _ClassVar[int]
    partitions: _containers.RepeatedScalarFieldContainer[int]
    query: ShardQuery
    depth: int
    shortlist: bool
    def __init__(self, partitions: _Optional[_Iterable[int]] = ..., query: _Optional[_Union[ShardQuery, _Mapping]] = ..., depth: _Optional[int] = ..., shortlist: _Optional[bool] = ...) -> None: ...

class RankMatchesResponse(_message.Message):
    __slots__ = ("total", "candidates", "times", "statistics", "counts", "sort_keys", "own_fields")
    TOTAL_FIELD_NUMBER: _ClassVar[int]
    CANDIDATES_FIELD_NUMBER: _ClassVar[int]
    TIMES_FIELD_NUMBER: _ClassVar[int]
    STATISTICS_FIELD_NUMBER: _ClassVar[int]
    COUNTS_FIELD_NUMBER: _ClassVar[int]
    SORT_KEYS_FIELD_NUMBER: _ClassVar[int]
    OWN_FIELDS_FIELD_NUMBER: _ClassVar[int]
    total: int
    candidates: bytes
    times: bytes
    statistics: bytes
    counts: _containers.RepeatedScalarFieldContainer[bytes]
    sort_keys: _containers.RepeatedScalarFieldContainer[bytes]
    own_fields: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, total: _Optional[int] = ..., candidates: _Optional[bytes] = ..., times: _Optional[bytes] = ..., statistics: _Optional[bytes] = ..., counts: _Optional[_Iterable[bytes]] = ..., sort_keys: _Optional[_Iterable[bytes]] = ..., own_fields: _Optional[_Iterable[str]] = ...) -> None: ...

class DescribeHitsRequest(_message.Message):
    __slots__ = ("partitions", "query", "candidates", "values")
    PARTITIONS_FIELD_NUMBER: _ClassVar[int]
    QUERY_FIELD_NUMBER: _ClassVar[int]
    CANDIDATES_FIELD_NUMBER: _ClassVar[int]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    partitions: _containers.RepeatedScalarFieldContainer[int]
    query: ShardQuery
    candidates: bytes
    values: bytes
    def __init__(self, partitions: _Optional[_Iterable[int]] = ..., query: _Optional[_Union[ShardQuery, _Mapping]] = ..., candidates: _Optional[bytes] = ..., values: _Optional[bytes] = ...) -> None: ...

class SerializedHits(_message.Message):
    __slots__ = ("hits",)
    HITS_FIELD_NUMBER: _ClassVar[int]
    hits: _containers.RepeatedScalarFieldContainer[bytes]
    def __init__(self, hits: _Optional[_Iterable[bytes]] = ...) -> None: ...

class DescribeHitsResponse(_message.Message):
    __slots__ = ("page", "places", "copies", "values")
    PAGE_FIELD_NUMBER: _ClassVar[int]
    PLACES_FIELD_NUMBER: _ClassVar[int]
    COPIES_FIELD_NUMBER: _ClassVar[int]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    page: SerializedHits
    places: _containers.RepeatedScalarFieldContainer[int]
    copies: _containers.RepeatedScalarFieldContainer[int]
    values: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, page: _Optional[_Union[SerializedHits, _Mapping]] = ..., places: _Optional[_Iterable[int]] = ..., copies: _Optional[_Iterable[int]] = ..., values: _Optional[_Iterable[str]] = ...) -> None: ...

class TabulateMatchesRequest(_message.Message):
    __slots__ = ("partitions", "query", "facets", "breakdown", "buckets")
    PARTITIONS_FIELD_NUMBER: _ClassVar[int]
    QUERY_FIELD_NUMBER: _ClassVar[int]
    FACETS_FIELD_NUMBER: _ClassVar[int]
    BREAKDOWN_FIELD_NUMBER: _ClassVar[int]
    BUCKETS_FIELD_NUMBER: _ClassVar[int]
    partitions: _containers.RepeatedScalarFieldContainer[int]
    query: ShardQuery
    facets: _containers.RepeatedScalarFieldContainer[bytes]
    breakdown: bytes
    buckets: bytes
    def __init__(self, partitions: _Optional[_Iterable[int]] = ..., query: _Optional[_Union[ShardQuery, _Mapping]] = ..., facets: _Optional[_Iterable[bytes]] = ..., breakdown: _Optional[bytes] = ..., buckets: _Optional[bytes] = ...) -> None: ...

class TabulateMatchesResponse(_message.Message):
    __slots__ = ("tables",)
    TABLES_FIELD_NUMBER: _ClassVar[int]
    tables: _containers.RepeatedScalarFieldContainer[bytes]
    def __init__(self, tables: _Optional[_Iterable[bytes]] = ...) -> None: ...

class DescribeFieldsRequest(_message.Message):
    __slots__ = ("partitions", "request")
    PARTITIONS_FIELD_NUMBER: _ClassVar[int]
    REQUEST_FIELD_NUMBER: _ClassVar[int]
    partitions: _containers.RepeatedScalarFieldContainer[int]
    request: _search_pb2.ListFieldsRequest
    def __init__(self, partitions: _Optional[_Iterable[int]] = ..., request: _Optional[_Union[_search_pb2.ListFieldsRequest, _Mapping]] = ...) -> None: ...

class ExportShardRequest(_message.Message):
    __slots__ = ("partitions", "request", "expansion")
    PARTITIONS_FIELD_NUMBER: _ClassVar[int]
    REQUEST_FIELD_NUMBER: _ClassVar[int]
    EXPANSION_FIELD_NUMBER: _ClassVar[int]
    partitions: _containers.RepeatedScalarFieldContainer[int]
    request: _search_pb2.ExportRequest
    expansion: Expansion
    def __init__(self, partitions: _Optional[_Iterable[int]] = ..., request: _Optional[_Union[_search_pb2.ExportRequest, _Mapping]] = ..., expansion: _Optional[_Union[Expansion, _Mapping]] = ...) -> None: ...

class ExportShardResponse(_message.Message):
    __slots__ = ("page",)
    PAGE_FIELD_NUMBER: _ClassVar[int]
    page: _search_pb2.ExportResponse
    def __init__(self, page: _Optional[_Union[_search_pb2.ExportResponse, _Mapping]] = ...) -> None: ...

class PageToken(_message.Message):
    __slots__ = ("fingerprint", "statistics", "excluded", "value", "identity", "shown", "expansion", "sort_key")
    FINGERPRINT_FIELD_NUMBER: _ClassVar[int]
    STATISTICS_FIELD_NUMBER: _ClassVar[int]
    EXCLUDED_FIELD_NUMBER: _ClassVar[int]
    VALUE_FIELD_NUMBER: _ClassVar[int]
    IDENTITY_FIELD_NUMBER: _ClassVar[int]
    SHOWN_FIELD_NUMBER: _ClassVar[int]
    EXPANSION_FIELD_NUMBER: _ClassVar[int]
    SORT_KEY_FIELD_NUMBER: _ClassVar[int]
    fingerprint: int
    statistics: bytes
    excluded: bytes
    value: float
    identity: int
    shown: int
    expansion: Expansion
    sort_key: bytes
    def __init__(self, fingerprint: _Optional[int] = ..., statistics: _Optional[bytes] = ..., excluded: _Optional[bytes] = ..., value: _Optional[float] = ..., identity: _Optional[int] = ..., shown: _Optional[int] = ..., expansion: _Optional[_Union[Expansion, _Mapping]] = ..., sort_key: _Optional[bytes] = ...) -> None: ...
