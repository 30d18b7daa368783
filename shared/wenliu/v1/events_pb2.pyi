from wenliu.v1 import document_pb2 as _document_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class EventGrammar(_message.Message):
    __slots__ = ("name", "rules", "on", "shipped", "types")
    NAME_FIELD_NUMBER: _ClassVar[int]
    RULES_FIELD_NUMBER: _ClassVar[int]
    ON_FIELD_NUMBER: _ClassVar[int]
    SHIPPED_FIELD_NUMBER: _ClassVar[int]
    TYPES_FIELD_NUMBER: _ClassVar[int]
    name: str
    rules: str
    on: bool
    shipped: bool
    types: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, name: _Optional[str] = ..., rules: _Optional[str] = ..., on: _Optional[bool] = ..., shipped: _Optional[bool] = ..., types: _Optional[_Iterable[str]] = ...) -> None: ...

class ListGrammarsRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class ListGrammarsResponse(_message.Message):
    __slots__ = ("grammars",)
    GRAMMARS_FIELD_NUMBER: _ClassVar[int]
    grammars: _containers.RepeatedCompositeFieldContainer[EventGrammar]
    def __init__(self, grammars: _Optional[_Iterable[_Union[EventGrammar, _Mapping]]] = ...) -> None: ...

class PutGrammarRequest(_message.Message):
    __slots__ = ("name", "rules")
    NAME_FIELD_NUMBER: _ClassVar[int]
    RULES_FIELD_NUMBER: _ClassVar[int]
    name: str
    rules: str
    def __init__(self, name: _Optional[str] = ..., rules: _Optional[str] = ...) -> None: ...

class PutGrammarResponse(_message.Message):
    __slots__ = ("grammar",)
    GRAMMAR_FIELD_NUMBER: _ClassVar[int]
    grammar: EventGrammar
    def __init__(self, grammar: _Optional[_Union[EventGrammar, _Mapping]] = ...) -> None: ...

class SwitchGrammarRequest(_message.Message):
    __slots__ = ("name", "on")
    NAME_FIELD_NUMBER: _ClassVar[int]
    ON_FIELD_NUMBER: _ClassVar[int]
    name: str
    on: bool
    def __init__(self, name: _Optional[str] = ..., on: _Optional[bool] = ...) -> None: ...

class SwitchGrammarResponse(_message.Message):
    __slots__ = ("grammar",)
    GRAMMAR_FIELD_NUMBER: _ClassVar[int]
    grammar: EventGrammar
    def __init__(self, grammar: _Optional[_Union[EventGrammar, _Mapping]] = ...) -> None: ...

class RemoveGrammarRequest(_message.Message):
    __slots__ = ("name",)
    NAME_FIELD_NUMBER: _ClassVar[int]
    name: str
    def __init__(self, name: _Optional[str] = ...) -> None: ...

class RemoveGrammarResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class FindEventsRequest(_message.Message):
    __slots__ = ("text", "rules", "name")
    TEXT_FIELD_NUMBER: _ClassVar[int]
    RULES_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    text: str
    rules: str
    name: str
    def __init__(self, text: _Optional[str] = ..., rules: _Optional[str] = ..., name: _Optional[str] = ...) -> None: ...

class FindEventsResponse(_message.Message):
    __slots__ = ("events",)
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    events: _containers.RepeatedCompositeFieldContainer[_document_pb2.Event]
    def __init__(self, events: _Optional[_Iterable[_Union[_document_pb2.Event, _Mapping]]] = ...) -> None: ...
