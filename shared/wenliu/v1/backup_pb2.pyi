from wenliu.v1 import alerts_pb2 as _alerts_pb2
from wenliu.v1 import collections_pb2 as _collections_pb2
from wenliu.v1 import document_pb2 as _document_pb2
from wenliu.v1 import frontier_pb2 as _frontier_pb2
from wenliu.v1 import synonyms_pb2 as _synonyms_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class BackupRequest(_message.Message):
    __slots__ = ("only",)
    ONLY_FIELD_NUMBER: _ClassVar[int]
    only: str
    def __init__(self, only: _Optional[str] = ...) -> None: ...

class BackupResponse(_message.Message):
    __slots__ = ("part",)
    PART_FIELD_NUMBER: _ClassVar[int]
    part: BackupPart
    def __init__(self, part: _Optional[_Union[BackupPart, _Mapping]] = ...) -> None: ...

class RestoreRequest(_message.Message):
    __slots__ = ("part", "into")
    PART_FIELD_NUMBER: _ClassVar[int]
    INTO_FIELD_NUMBER: _ClassVar[int]
    part: BackupPart
    into: str
    def __init__(self, part: _Optional[_Union[BackupPart, _Mapping]] = ..., into: _Optional[str] = ...) -> None: ...

class RestoreResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class BackupPart(_message.Message):
    __slots__ = ("lesson", "documents", "source", "alert", "settings", "collection", "format", "synonyms")
    LESSON_FIELD_NUMBER: _ClassVar[int]
    DOCUMENTS_FIELD_NUMBER: _ClassVar[int]
    SOURCE_FIELD_NUMBER: _ClassVar[int]
    ALERT_FIELD_NUMBER: _ClassVar[int]
    SETTINGS_FIELD_NUMBER: _ClassVar[int]
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    FORMAT_FIELD_NUMBER: _ClassVar[int]
    SYNONYMS_FIELD_NUMBER: _ClassVar[int]
    lesson: Lesson
    documents: _containers.RepeatedCompositeFieldContainer[_document_pb2.Document]
    source: _frontier_pb2.AddSourceRequest
    alert: _alerts_pb2.Alert
    settings: _collections_pb2.Collection
    collection: str
    format: int
    synonyms: _containers.RepeatedCompositeFieldContainer[_synonyms_pb2.SynonymRule]
    def __init__(self, lesson: _Optional[_Union[Lesson, _Mapping]] = ..., documents: _Optional[_Iterable[_Union[_document_pb2.Document, _Mapping]]] = ..., source: _Optional[_Union[_frontier_pb2.AddSourceRequest, _Mapping]] = ..., alert: _Optional[_Union[_alerts_pb2.Alert, _Mapping]] = ..., settings: _Optional[_Union[_collections_pb2.Collection, _Mapping]] = ..., collection: _Optional[str] = ..., format: _Optional[int] = ..., synonyms: _Optional[_Iterable[_Union[_synonyms_pb2.SynonymRule, _Mapping]]] = ...) -> None: ...

class Lesson(_message.Message):
    __slots__ = ("name", "entries", "value")
    class EntriesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: bytes
        def __init__(self, key: _Optional[str] = ..., value: _Optional[bytes] = ...) -> None: ...
    NAME_FIELD_NUMBER: _ClassVar[int]
    ENTRIES_FIELD_NUMBER: _ClassVar[int]
    VALUE_FIELD_NUMBER: _ClassVar[int]
    name: str
    entries: _containers.ScalarMap[str, bytes]
    value: bytes
    def __init__(self, name: _Optional[str] = ..., entries: _Optional[_Mapping[str, bytes]] = ..., value: _Optional[bytes] = ...) -> None: ...
