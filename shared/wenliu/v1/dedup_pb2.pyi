from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class FindSimilarRequest(_message.Message):
    __slots__ = ("id", "title", "text", "limit", "min_similarity", "collection")
    ID_FIELD_NUMBER: _ClassVar[int]
    TITLE_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    LIMIT_FIELD_NUMBER: _ClassVar[int]
    MIN_SIMILARITY_FIELD_NUMBER: _ClassVar[int]
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    id: str
    title: str
    text: str
    limit: int
    min_similarity: float
    collection: str
    def __init__(self, id: _Optional[str] = ..., title: _Optional[str] = ..., text: _Optional[str] = ..., limit: _Optional[int] = ..., min_similarity: _Optional[float] = ..., collection: _Optional[str] = ...) -> None: ...

class FindSimilarResponse(_message.Message):
    __slots__ = ("documents", "simhash")
    DOCUMENTS_FIELD_NUMBER: _ClassVar[int]
    SIMHASH_FIELD_NUMBER: _ClassVar[int]
    documents: _containers.RepeatedCompositeFieldContainer[SimilarDocument]
    simhash: str
    def __init__(self, documents: _Optional[_Iterable[_Union[SimilarDocument, _Mapping]]] = ..., simhash: _Optional[str] = ...) -> None: ...

class SimilarDocument(_message.Message):
    __slots__ = ("id", "title", "url", "source", "duplicate_group", "simhash", "likeness")
    ID_FIELD_NUMBER: _ClassVar[int]
    TITLE_FIELD_NUMBER: _ClassVar[int]
    URL_FIELD_NUMBER: _ClassVar[int]
    SOURCE_FIELD_NUMBER: _ClassVar[int]
    DUPLICATE_GROUP_FIELD_NUMBER: _ClassVar[int]
    SIMHASH_FIELD_NUMBER: _ClassVar[int]
    LIKENESS_FIELD_NUMBER: _ClassVar[int]
    id: str
    title: str
    url: str
    source: str
    duplicate_group: str
    simhash: str
    likeness: Likeness
    def __init__(self, id: _Optional[str] = ..., title: _Optional[str] = ..., url: _Optional[str] = ..., source: _Optional[str] = ..., duplicate_group: _Optional[str] = ..., simhash: _Optional[str] = ..., likeness: _Optional[_Union[Likeness, _Mapping]] = ...) -> None: ...

class Likeness(_message.Message):
    __slots__ = ("similarity", "copy", "exact", "conflict", "hamming_distance")
    SIMILARITY_FIELD_NUMBER: _ClassVar[int]
    COPY_FIELD_NUMBER: _ClassVar[int]
    EXACT_FIELD_NUMBER: _ClassVar[int]
    CONFLICT_FIELD_NUMBER: _ClassVar[int]
    HAMMING_DISTANCE_FIELD_NUMBER: _ClassVar[int]
    similarity: float
    copy: bool
    exact: bool
    conflict: bool
    hamming_distance: int
    def __init__(self, similarity: _Optional[float] = ..., copy: _Optional[bool] = ..., exact: _Optional[bool] = ..., conflict: _Optional[bool] = ..., hamming_distance: _Optional[int] = ...) -> None: ...

class CompareTextsRequest(_message.Message):
    __slots__ = ("first", "second")
    FIRST_FIELD_NUMBER: _ClassVar[int]
    SECOND_FIELD_NUMBER: _ClassVar[int]
    first: str
    second: str
    def __init__(self, first: _Optional[str] = ..., second: _Optional[str] = ...) -> None: ...

class CompareTextsResponse(_message.Message):
    __slots__ = ("likeness", "first_simhash", "second_simhash")
    LIKENESS_FIELD_NUMBER: _ClassVar[int]
    FIRST_SIMHASH_FIELD_NUMBER: _ClassVar[int]
    SECOND_SIMHASH_FIELD_NUMBER: _ClassVar[int]
    likeness: Likeness
    first_simhash: str
    second_simhash: str
    def __init__(self, likeness: _Optional[_Union[Likeness, _Mapping]] = ..., first_simhash: _Optional[str] = ..., second_simhash: _Optional[str] = ...) -> None: ...
