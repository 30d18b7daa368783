from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class SynonymRule(_message.Message):
    __slots__ = ("words", "replacements")
    WORDS_FIELD_NUMBER: _ClassVar[int]
    REPLACEMENTS_FIELD_NUMBER: _ClassVar[int]
    words: _containers.RepeatedScalarFieldContainer[str]
    replacements: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, words: _Optional[_Iterable[str]] = ..., replacements: _Optional[_Iterable[str]] = ...) -> None: ...

class AddSynonymsRequest(_message.Message):
    __slots__ = ("rules", "replace", "collection")
    RULES_FIELD_NUMBER: _ClassVar[int]
    REPLACE_FIELD_NUMBER: _ClassVar[int]
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    rules: _containers.RepeatedCompositeFieldContainer[SynonymRule]
    replace: bool
    collection: str
    def __init__(self, rules: _Optional[_Iterable[_Union[SynonymRule, _Mapping]]] = ..., replace: _Optional[bool] = ..., collection: _Optional[str] = ...) -> None: ...

class AddSynonymsResponse(_message.Message):
    __slots__ = ("added", "removed")
    ADDED_FIELD_NUMBER: _ClassVar[int]
    REMOVED_FIELD_NUMBER: _ClassVar[int]
    added: int
    removed: int
    def __init__(self, added: _Optional[int] = ..., removed: _Optional[int] = ...) -> None: ...

class RemoveSynonymsRequest(_message.Message):
    __slots__ = ("words", "all", "collection")
    WORDS_FIELD_NUMBER: _ClassVar[int]
    ALL_FIELD_NUMBER: _ClassVar[int]
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    words: _containers.RepeatedScalarFieldContainer[str]
    all: bool
    collection: str
    def __init__(self, words: _Optional[_Iterable[str]] = ..., all: _Optional[bool] = ..., collection: _Optional[str] = ...) -> None: ...

class RemoveSynonymsResponse(_message.Message):
    __slots__ = ("removed",)
    REMOVED_FIELD_NUMBER: _ClassVar[int]
    removed: _containers.RepeatedCompositeFieldContainer[SynonymRule]
    def __init__(self, removed: _Optional[_Iterable[_Union[SynonymRule, _Mapping]]] = ...) -> None: ...

class ListSynonymsRequest(_message.Message):
    __slots__ = ("words", "collection")
    WORDS_FIELD_NUMBER: _ClassVar[int]
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    words: _containers.RepeatedScalarFieldContainer[str]
    collection: str
    def __init__(self, words: _Optional[_Iterable[str]] = ..., collection: _Optional[str] = ...) -> None: ...

class ListSynonymsResponse(_message.Message):
    __slots__ = ("rules",)
    RULES_FIELD_NUMBER: _ClassVar[int]
    rules: _containers.RepeatedCompositeFieldContainer[SynonymRule]
    def __init__(self, rules: _Optional[_Iterable[_Union[SynonymRule, _Mapping]]] = ...) -> None: ...
