from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class GetBriefingRequest(_message.Message):
    __slots__ = ("query", "after", "before", "language", "format", "timezone", "collection")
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
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    query: str
    after: str
    before: str
    language: str
    format: GetBriefingRequest.Format
    timezone: str
    collection: str
    def __init__(self, query: _Optional[str] = ..., after: _Optional[str] = ..., before: _Optional[str] = ..., language: _Optional[str] = ..., format: _Optional[_Union[GetBriefingRequest.Format, str]] = ..., timezone: _Optional[str] = ..., collection: _Optional[str] = ...) -> None: ...

class GetBriefingResponse(_message.Message):
    __slots__ = ("title", "content")
    TITLE_FIELD_NUMBER: _ClassVar[int]
    CONTENT_FIELD_NUMBER: _ClassVar[int]
    title: str
    content: str
    def __init__(self, title: _Optional[str] = ..., content: _Optional[str] = ...) -> None: ...
