from wenliu.v1 import document_pb2 as _document_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Batch(_message.Message):
    __slots__ = ("writes", "id", "admitted", "start", "origin")
    WRITES_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    ADMITTED_FIELD_NUMBER: _ClassVar[int]
    START_FIELD_NUMBER: _ClassVar[int]
    ORIGIN_FIELD_NUMBER: _ClassVar[int]
    writes: _containers.RepeatedCompositeFieldContainer[Write]
    id: bytes
    admitted: str
    start: int
    origin: int
    def __init__(self, writes: _Optional[_Iterable[_Union[Write, _Mapping]]] = ..., id: _Optional[bytes] = ..., admitted: _Optional[str] = ..., start: _Optional[int] = ..., origin: _Optional[int] = ...) -> None: ...

class SerializedWrites(_message.Message):
    __slots__ = ("writes",)
    WRITES_FIELD_NUMBER: _ClassVar[int]
    writes: _containers.RepeatedScalarFieldContainer[bytes]
    def __init__(self, writes: _Optional[_Iterable[bytes]] = ...) -> None: ...

class Write(_message.Message):
    __slots__ = ("document", "version", "delete", "reprocess", "wide_text", "words", "silent", "resubmitted")
    DOCUMENT_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    DELETE_FIELD_NUMBER: _ClassVar[int]
    REPROCESS_FIELD_NUMBER: _ClassVar[int]
    WIDE_TEXT_FIELD_NUMBER: _ClassVar[int]
    WORDS_FIELD_NUMBER: _ClassVar[int]
    SILENT_FIELD_NUMBER: _ClassVar[int]
    RESUBMITTED_FIELD_NUMBER: _ClassVar[int]
    document: _document_pb2.Document
    version: int
    delete: bool
    reprocess: bool
    wide_text: bytes
    words: bytes
    silent: bool
    resubmitted: bool
    def __init__(self, document: _Optional[_Union[_document_pb2.Document, _Mapping]] = ..., version: _Optional[int] = ..., delete: _Optional[bool] = ..., reprocess: _Optional[bool] = ..., wide_text: _Optional[bytes] = ..., words: _Optional[bytes] = ..., silent: _Optional[bool] = ..., resubmitted: _Optional[bool] = ...) -> None: ...

class DeadWrite(_message.Message):
    __slots__ = ("write", "stage", "reason", "time")
    WRITE_FIELD_NUMBER: _ClassVar[int]
    STAGE_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    TIME_FIELD_NUMBER: _ClassVar[int]
    write: Write
    stage: str
    reason: str
    time: str
    def __init__(self, write: _Optional[_Union[Write, _Mapping]] = ..., stage: _Optional[str] = ..., reason: _Optional[str] = ..., time: _Optional[str] = ...) -> None: ...
