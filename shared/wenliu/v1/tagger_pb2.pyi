from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class TagRequest(_message.Message):
    __slots__ = ("texts",)
    TEXTS_FIELD_NUMBER: _ClassVar[int]
    texts: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, texts: _Optional[_Iterable[str]] = ...) -> None: ...

class TagResponse(_message.Message):
    __slots__ = ("texts",)
    TEXTS_FIELD_NUMBER: _ClassVar[int]
    texts: _containers.RepeatedCompositeFieldContainer[TaggedText]
    def __init__(self, texts: _Optional[_Iterable[_Union[TaggedText, _Mapping]]] = ...) -> None: ...

class TaggedText(_message.Message):
    __slots__ = ("tokens", "entities", "places")
    TOKENS_FIELD_NUMBER: _ClassVar[int]
    ENTITIES_FIELD_NUMBER: _ClassVar[int]
    PLACES_FIELD_NUMBER: _ClassVar[int]
    tokens: _containers.RepeatedCompositeFieldContainer[TaggedToken]
    entities: _containers.RepeatedCompositeFieldContainer[TypedSpan]
    places: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, tokens: _Optional[_Iterable[_Union[TaggedToken, _Mapping]]] = ..., entities: _Optional[_Iterable[_Union[TypedSpan, _Mapping]]] = ..., places: _Optional[_Iterable[str]] = ...) -> None: ...

class TaggedToken(_message.Message):
    __slots__ = ("text", "start", "end", "pos")
    TEXT_FIELD_NUMBER: _ClassVar[int]
    START_FIELD_NUMBER: _ClassVar[int]
    END_FIELD_NUMBER: _ClassVar[int]
    POS_FIELD_NUMBER: _ClassVar[int]
    text: str
    start: int
    end: int
    pos: str
    def __init__(self, text: _Optional[str] = ..., start: _Optional[int] = ..., end: _Optional[int] = ..., pos: _Optional[str] = ...) -> None: ...

class TypedSpan(_message.Message):
    __slots__ = ("text", "start", "end", "type")
    TEXT_FIELD_NUMBER: _ClassVar[int]
    START_FIELD_NUMBER: _ClassVar[int]
    END_FIELD_NUMBER: _ClassVar[int]
    TYPE_FIELD_NUMBER: _ClassVar[int]
    text: str
    start: int
    end: int
    type: str
    def __init__(self, text: _Optional[str] = ..., start: _Optional[int] = ..., end: _Optional[int] = ..., type: _Optional[str] = ...) -> None: ...

class ParseAddressRequest(_message.Message):
    __slots__ = ("text",)
    TEXT_FIELD_NUMBER: _ClassVar[int]
    text: str
    def __init__(self, text: _Optional[str] = ...) -> None: ...

class ParseAddressResponse(_message.Message):
    __slots__ = ("parts", "divisions", "candidates")
    PARTS_FIELD_NUMBER: _ClassVar[int]
    DIVISIONS_FIELD_NUMBER: _ClassVar[int]
    CANDIDATES_FIELD_NUMBER: _ClassVar[int]
    parts: _containers.RepeatedCompositeFieldContainer[TypedSpan]
    divisions: _containers.RepeatedCompositeFieldContainer[AdministrativeDivision]
    candidates: _containers.RepeatedCompositeFieldContainer[AdministrativeDivision]
    def __init__(self, parts: _Optional[_Iterable[_Union[TypedSpan, _Mapping]]] = ..., divisions: _Optional[_Iterable[_Union[AdministrativeDivision, _Mapping]]] = ..., candidates: _Optional[_Iterable[_Union[AdministrativeDivision, _Mapping]]] = ...) -> None: ...

class AdministrativeDivision(_message.Message):
    __slots__ = ("name", "code", "level", "full_name", "corrected_from")
    NAME_FIELD_NUMBER: _ClassVar[int]
    CODE_FIELD_NUMBER: _ClassVar[int]
    LEVEL_FIELD_NUMBER: _ClassVar[int]
    FULL_NAME_FIELD_NUMBER: _ClassVar[int]
    CORRECTED_FROM_FIELD_NUMBER: _ClassVar[int]
    name: str
    code: str
    level: str
    full_name: str
    corrected_from: str
    def __init__(self, name: _Optional[str] = ..., code: _Optional[str] = ..., level: _Optional[str] = ..., full_name: _Optional[str] = ..., corrected_from: _Optional[str] = ...) -> None: ...

class PublishTaggerRequest(_message.Message):
    __slots__ = ("model",)
    MODEL_FIELD_NUMBER: _ClassVar[int]
    model: bytes
    def __init__(self, model: _Optional[bytes] = ...) -> None: ...

class PublishTaggerResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...
