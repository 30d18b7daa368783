from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class RankedPage(_message.Message):
    __slots__ = ("id", "rank", "stored", "inbound_links", "outbound_links")
    ID_FIELD_NUMBER: _ClassVar[int]
    RANK_FIELD_NUMBER: _ClassVar[int]
    STORED_FIELD_NUMBER: _ClassVar[int]
    INBOUND_LINKS_FIELD_NUMBER: _ClassVar[int]
    OUTBOUND_LINKS_FIELD_NUMBER: _ClassVar[int]
    id: str
    rank: float
    stored: bool
    inbound_links: int
    outbound_links: int
    def __init__(self, id: _Optional[str] = ..., rank: _Optional[float] = ..., stored: _Optional[bool] = ..., inbound_links: _Optional[int] = ..., outbound_links: _Optional[int] = ...) -> None: ...

class GetRankRequest(_message.Message):
    __slots__ = ("id", "collection")
    ID_FIELD_NUMBER: _ClassVar[int]
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    id: str
    collection: str
    def __init__(self, id: _Optional[str] = ..., collection: _Optional[str] = ...) -> None: ...

class GetRankResponse(_message.Message):
    __slots__ = ("page",)
    PAGE_FIELD_NUMBER: _ClassVar[int]
    page: RankedPage
    def __init__(self, page: _Optional[_Union[RankedPage, _Mapping]] = ...) -> None: ...

class ListInboundLinksRequest(_message.Message):
    __slots__ = ("id", "limit", "page_token", "collection")
    ID_FIELD_NUMBER: _ClassVar[int]
    LIMIT_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    id: str
    limit: int
    page_token: str
    collection: str
    def __init__(self, id: _Optional[str] = ..., limit: _Optional[int] = ..., page_token: _Optional[str] = ..., collection: _Optional[str] = ...) -> None: ...

class ListInboundLinksResponse(_message.Message):
    __slots__ = ("pages", "total", "next_page_token")
    PAGES_FIELD_NUMBER: _ClassVar[int]
    TOTAL_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    pages: _containers.RepeatedCompositeFieldContainer[RankedPage]
    total: int
    next_page_token: str
    def __init__(self, pages: _Optional[_Iterable[_Union[RankedPage, _Mapping]]] = ..., total: _Optional[int] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class ListTopPagesRequest(_message.Message):
    __slots__ = ("limit", "page_token", "stored_only", "collection")
    LIMIT_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    STORED_ONLY_FIELD_NUMBER: _ClassVar[int]
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    limit: int
    page_token: str
    stored_only: bool
    collection: str
    def __init__(self, limit: _Optional[int] = ..., page_token: _Optional[str] = ..., stored_only: _Optional[bool] = ..., collection: _Optional[str] = ...) -> None: ...

class ListTopPagesResponse(_message.Message):
    __slots__ = ("pages", "total", "next_page_token")
    PAGES_FIELD_NUMBER: _ClassVar[int]
    TOTAL_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    pages: _containers.RepeatedCompositeFieldContainer[RankedPage]
    total: int
    next_page_token: str
    def __init__(self, pages: _Optional[_Iterable[_Union[RankedPage, _Mapping]]] = ..., total: _Optional[int] = ..., next_page_token: _Optional[str] = ...) -> None: ...
