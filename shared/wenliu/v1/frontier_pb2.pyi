from wenliu.v1 import document_pb2 as _document_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class UrlState(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    URL_STATE_UNSPECIFIED: _ClassVar[UrlState]
    URL_QUEUED: _ClassVar[UrlState]
    URL_FETCHED: _ClassVar[UrlState]
    URL_REDIRECTED: _ClassVar[UrlState]
    URL_GONE: _ClassVar[UrlState]
    URL_FAILED: _ClassVar[UrlState]
    URL_SKIPPED: _ClassVar[UrlState]
URL_STATE_UNSPECIFIED: UrlState
URL_QUEUED: UrlState
URL_FETCHED: UrlState
URL_REDIRECTED: UrlState
URL_GONE: UrlState
URL_FAILED: UrlState
URL_SKIPPED: UrlState

class SourceSettings(_message.Message):
    __slots__ = ("url", "name", "list_page", "every_seconds", "delay_seconds", "max_pages", "max_depth", "hosts", "any_site", "include", "exclude", "selectors", "render", "delete_gone", "headers", "collection")
    class HeadersEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    URL_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    LIST_PAGE_FIELD_NUMBER: _ClassVar[int]
    EVERY_SECONDS_FIELD_NUMBER: _ClassVar[int]
    DELAY_SECONDS_FIELD_NUMBER: _ClassVar[int]
    MAX_PAGES_FIELD_NUMBER: _ClassVar[int]
    MAX_DEPTH_FIELD_NUMBER: _ClassVar[int]
    HOSTS_FIELD_NUMBER: _ClassVar[int]
    ANY_SITE_FIELD_NUMBER: _ClassVar[int]
    INCLUDE_FIELD_NUMBER: _ClassVar[int]
    EXCLUDE_FIELD_NUMBER: _ClassVar[int]
    SELECTORS_FIELD_NUMBER: _ClassVar[int]
    RENDER_FIELD_NUMBER: _ClassVar[int]
    DELETE_GONE_FIELD_NUMBER: _ClassVar[int]
    HEADERS_FIELD_NUMBER: _ClassVar[int]
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    url: str
    name: str
    list_page: bool
    every_seconds: float
    delay_seconds: float
    max_pages: int
    max_depth: int
    hosts: _containers.RepeatedScalarFieldContainer[str]
    any_site: bool
    include: _containers.RepeatedScalarFieldContainer[str]
    exclude: _containers.RepeatedScalarFieldContainer[str]
    selectors: PageSelectors
    render: bool
    delete_gone: bool
    headers: _containers.ScalarMap[str, str]
    collection: str
    def __init__(self, url: _Optional[str] = ..., name: _Optional[str] = ..., list_page: _Optional[bool] = ..., every_seconds: _Optional[float] = ..., delay_seconds: _Optional[float] = ..., max_pages: _Optional[int] = ..., max_depth: _Optional[int] = ..., hosts: _Optional[_Iterable[str]] = ..., any_site: _Optional[bool] = ..., include: _Optional[_Iterable[str]] = ..., exclude: _Optional[_Iterable[str]] = ..., selectors: _Optional[_Union[PageSelectors, _Mapping]] = ..., render: _Optional[bool] = ..., delete_gone: _Optional[bool] = ..., headers: _Optional[_Mapping[str, str]] = ..., collection: _Optional[str] = ...) -> None: ...

class PageSelectors(_message.Message):
    __slots__ = ("title", "text", "published", "links", "remove")
    TITLE_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    PUBLISHED_FIELD_NUMBER: _ClassVar[int]
    LINKS_FIELD_NUMBER: _ClassVar[int]
    REMOVE_FIELD_NUMBER: _ClassVar[int]
    title: str
    text: str
    published: str
    links: str
    remove: str
    def __init__(self, title: _Optional[str] = ..., text: _Optional[str] = ..., published: _Optional[str] = ..., links: _Optional[str] = ..., remove: _Optional[str] = ...) -> None: ...

class Source(_message.Message):
    __slots__ = ("id", "settings", "state", "healthy", "last_error", "last_error_time", "last_fetch_time", "pages", "queued", "gone", "failed", "skipped", "fetched", "sent", "receipt", "last_success_time", "next_fetch_time", "at_max_pages", "blocked")
    class State(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        STATE_UNSPECIFIED: _ClassVar[Source.State]
        CRAWLING: _ClassVar[Source.State]
        WAITING: _ClassVar[Source.State]
        DONE: _ClassVar[Source.State]
        PAUSED: _ClassVar[Source.State]
    STATE_UNSPECIFIED: Source.State
    CRAWLING: Source.State
    WAITING: Source.State
    DONE: Source.State
    PAUSED: Source.State
    ID_FIELD_NUMBER: _ClassVar[int]
    SETTINGS_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    HEALTHY_FIELD_NUMBER: _ClassVar[int]
    LAST_ERROR_FIELD_NUMBER: _ClassVar[int]
    LAST_ERROR_TIME_FIELD_NUMBER: _ClassVar[int]
    LAST_FETCH_TIME_FIELD_NUMBER: _ClassVar[int]
    PAGES_FIELD_NUMBER: _ClassVar[int]
    QUEUED_FIELD_NUMBER: _ClassVar[int]
    GONE_FIELD_NUMBER: _ClassVar[int]
    FAILED_FIELD_NUMBER: _ClassVar[int]
    SKIPPED_FIELD_NUMBER: _ClassVar[int]
    FETCHED_FIELD_NUMBER: _ClassVar[int]
    SENT_FIELD_NUMBER: _ClassVar[int]
    RECEIPT_FIELD_NUMBER: _ClassVar[int]
    LAST_SUCCESS_TIME_FIELD_NUMBER: _ClassVar[int]
    NEXT_FETCH_TIME_FIELD_NUMBER: _ClassVar[int]
    AT_MAX_PAGES_FIELD_NUMBER: _ClassVar[int]
    BLOCKED_FIELD_NUMBER: _ClassVar[int]
    id: str
    settings: SourceSettings
    state: Source.State
    healthy: bool
    last_error: str
    last_error_time: str
    last_fetch_time: str
    pages: int
    queued: int
    gone: int
    failed: int
    skipped: int
    fetched: int
    sent: int
    receipt: str
    last_success_time: str
    next_fetch_time: str
    at_max_pages: bool
    blocked: int
    def __init__(self, id: _Optional[str] = ..., settings: _Optional[_Union[SourceSettings, _Mapping]] = ..., state: _Optional[_Union[Source.State, str]] = ..., healthy: _Optional[bool] = ..., last_error: _Optional[str] = ..., last_error_time: _Optional[str] = ..., last_fetch_time: _Optional[str] = ..., pages: _Optional[int] = ..., queued: _Optional[int] = ..., gone: _Optional[int] = ..., failed: _Optional[int] = ..., skipped: _Optional[int] = ..., fetched: _Optional[int] = ..., sent: _Optional[int] = ..., receipt: _Optional[str] = ..., last_success_time: _Optional[str] = ..., next_fetch_time: _Optional[str] = ..., at_max_pages: _Optional[bool] = ..., blocked: _Optional[int] = ...) -> None: ...

class SourceUrl(_message.Message):
    __slots__ = ("url", "state", "reason", "fetch_time", "document_id", "depth")
    URL_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    FETCH_TIME_FIELD_NUMBER: _ClassVar[int]
    DOCUMENT_ID_FIELD_NUMBER: _ClassVar[int]
    DEPTH_FIELD_NUMBER: _ClassVar[int]
    url: str
    state: UrlState
    reason: str
    fetch_time: str
    document_id: str
    depth: int
    def __init__(self, url: _Optional[str] = ..., state: _Optional[_Union[UrlState, str]] = ..., reason: _Optional[str] = ..., fetch_time: _Optional[str] = ..., document_id: _Optional[str] = ..., depth: _Optional[int] = ...) -> None: ...

class AddSourceRequest(_message.Message):
    __slots__ = ("settings", "resend", "paused", "collection")
    SETTINGS_FIELD_NUMBER: _ClassVar[int]
    RESEND_FIELD_NUMBER: _ClassVar[int]
    PAUSED_FIELD_NUMBER: _ClassVar[int]
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    settings: SourceSettings
    resend: bool
    paused: bool
    collection: str
    def __init__(self, settings: _Optional[_Union[SourceSettings, _Mapping]] = ..., resend: _Optional[bool] = ..., paused: _Optional[bool] = ..., collection: _Optional[str] = ...) -> None: ...

class AddSourceResponse(_message.Message):
    __slots__ = ("source",)
    SOURCE_FIELD_NUMBER: _ClassVar[int]
    source: Source
    def __init__(self, source: _Optional[_Union[Source, _Mapping]] = ...) -> None: ...

class UpdateSourceRequest(_message.Message):
    __slots__ = ("id", "settings", "fields", "collection")
    ID_FIELD_NUMBER: _ClassVar[int]
    SETTINGS_FIELD_NUMBER: _ClassVar[int]
    FIELDS_FIELD_NUMBER: _ClassVar[int]
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    id: str
    settings: SourceSettings
    fields: _containers.RepeatedScalarFieldContainer[str]
    collection: str
    def __init__(self, id: _Optional[str] = ..., settings: _Optional[_Union[SourceSettings, _Mapping]] = ..., fields: _Optional[_Iterable[str]] = ..., collection: _Optional[str] = ...) -> None: ...

class UpdateSourceResponse(_message.Message):
    __slots__ = ("source",)
    SOURCE_FIELD_NUMBER: _ClassVar[int]
    source: Source
    def __init__(self, source: _Optional[_Union[Source, _Mapping]] = ...) -> None: ...

class PreviewSourceRequest(_message.Message):
    __slots__ = ("settings", "fields", "collection")
    SETTINGS_FIELD_NUMBER: _ClassVar[int]
    FIELDS_FIELD_NUMBER: _ClassVar[int]
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    settings: SourceSettings
    fields: _containers.RepeatedScalarFieldContainer[str]
    collection: str
    def __init__(self, settings: _Optional[_Union[SourceSettings, _Mapping]] = ..., fields: _Optional[_Iterable[str]] = ..., collection: _Optional[str] = ...) -> None: ...

class PreviewSourceResponse(_message.Message):
    __slots__ = ("kind", "url_count", "urls", "documents", "problems")
    KIND_FIELD_NUMBER: _ClassVar[int]
    URL_COUNT_FIELD_NUMBER: _ClassVar[int]
    URLS_FIELD_NUMBER: _ClassVar[int]
    DOCUMENTS_FIELD_NUMBER: _ClassVar[int]
    PROBLEMS_FIELD_NUMBER: _ClassVar[int]
    kind: str
    url_count: int
    urls: _containers.RepeatedScalarFieldContainer[str]
    documents: _containers.RepeatedCompositeFieldContainer[_document_pb2.Document]
    problems: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, kind: _Optional[str] = ..., url_count: _Optional[int] = ..., urls: _Optional[_Iterable[str]] = ..., documents: _Optional[_Iterable[_Union[_document_pb2.Document, _Mapping]]] = ..., problems: _Optional[_Iterable[str]] = ...) -> None: ...

class FetchSourceRequest(_message.Message):
    __slots__ = ("id", "collection")
    ID_FIELD_NUMBER: _ClassVar[int]
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    id: str
    collection: str
    def __init__(self, id: _Optional[str] = ..., collection: _Optional[str] = ...) -> None: ...

class FetchSourceResponse(_message.Message):
    __slots__ = ("source",)
    SOURCE_FIELD_NUMBER: _ClassVar[int]
    source: Source
    def __init__(self, source: _Optional[_Union[Source, _Mapping]] = ...) -> None: ...

class ExportSourcesRequest(_message.Message):
    __slots__ = ("collection",)
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    collection: str
    def __init__(self, collection: _Optional[str] = ...) -> None: ...

class ExportSourcesResponse(_message.Message):
    __slots__ = ("sources",)
    SOURCES_FIELD_NUMBER: _ClassVar[int]
    sources: _containers.RepeatedCompositeFieldContainer[AddSourceRequest]
    def __init__(self, sources: _Optional[_Iterable[_Union[AddSourceRequest, _Mapping]]] = ...) -> None: ...

class GetSourceRequest(_message.Message):
    __slots__ = ("id", "collection")
    ID_FIELD_NUMBER: _ClassVar[int]
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    id: str
    collection: str
    def __init__(self, id: _Optional[str] = ..., collection: _Optional[str] = ...) -> None: ...

class GetSourceResponse(_message.Message):
    __slots__ = ("source",)
    SOURCE_FIELD_NUMBER: _ClassVar[int]
    source: Source
    def __init__(self, source: _Optional[_Union[Source, _Mapping]] = ...) -> None: ...

class ListSourcesRequest(_message.Message):
    __slots__ = ("collection",)
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    collection: str
    def __init__(self, collection: _Optional[str] = ...) -> None: ...

class ListSourcesResponse(_message.Message):
    __slots__ = ("sources",)
    SOURCES_FIELD_NUMBER: _ClassVar[int]
    sources: _containers.RepeatedCompositeFieldContainer[Source]
    def __init__(self, sources: _Optional[_Iterable[_Union[Source, _Mapping]]] = ...) -> None: ...

class ListSourceUrlsRequest(_message.Message):
    __slots__ = ("id", "state", "page_token", "collection")
    ID_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    id: str
    state: UrlState
    page_token: str
    collection: str
    def __init__(self, id: _Optional[str] = ..., state: _Optional[_Union[UrlState, str]] = ..., page_token: _Optional[str] = ..., collection: _Optional[str] = ...) -> None: ...

class ListSourceUrlsResponse(_message.Message):
    __slots__ = ("urls", "next_page_token")
    URLS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    urls: _containers.RepeatedCompositeFieldContainer[SourceUrl]
    next_page_token: str
    def __init__(self, urls: _Optional[_Iterable[_Union[SourceUrl, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class PauseSourceRequest(_message.Message):
    __slots__ = ("id", "collection")
    ID_FIELD_NUMBER: _ClassVar[int]
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    id: str
    collection: str
    def __init__(self, id: _Optional[str] = ..., collection: _Optional[str] = ...) -> None: ...

class PauseSourceResponse(_message.Message):
    __slots__ = ("source",)
    SOURCE_FIELD_NUMBER: _ClassVar[int]
    source: Source
    def __init__(self, source: _Optional[_Union[Source, _Mapping]] = ...) -> None: ...

class ResumeSourceRequest(_message.Message):
    __slots__ = ("id", "collection")
    ID_FIELD_NUMBER: _ClassVar[int]
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    id: str
    collection: str
    def __init__(self, id: _Optional[str] = ..., collection: _Optional[str] = ...) -> None: ...

class ResumeSourceResponse(_message.Message):
    __slots__ = ("source",)
    SOURCE_FIELD_NUMBER: _ClassVar[int]
    source: Source
    def __init__(self, source: _Optional[_Union[Source, _Mapping]] = ...) -> None: ...

class RemoveSourceRequest(_message.Message):
    __slots__ = ("id", "collection")
    ID_FIELD_NUMBER: _ClassVar[int]
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    id: str
    collection: str
    def __init__(self, id: _Optional[str] = ..., collection: _Optional[str] = ...) -> None: ...

class RemoveSourceResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class StoredSource(_message.Message):
    __slots__ = ("id", "settings", "paused", "revision", "salt")
    ID_FIELD_NUMBER: _ClassVar[int]
    SETTINGS_FIELD_NUMBER: _ClassVar[int]
    PAUSED_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    SALT_FIELD_NUMBER: _ClassVar[int]
    id: str
    settings: SourceSettings
    paused: bool
    revision: int
    salt: int
    def __init__(self, id: _Optional[str] = ..., settings: _Optional[_Union[SourceSettings, _Mapping]] = ..., paused: _Optional[bool] = ..., revision: _Optional[int] = ..., salt: _Optional[int] = ...) -> None: ...

class StoredUrl(_message.Message):
    __slots__ = ("url", "state", "reason", "fetch_time", "document_id", "depth", "role", "site", "redirects", "attempts", "etag", "last_modified", "revision", "text_digest", "revisit_seconds", "fruitful_depth", "parent_shape", "patience", "updated", "published", "title", "summary", "link", "shared", "guid", "changed", "link_text", "trail", "temporary", "backlog", "is_listing", "is_file", "blocked", "article", "format")
    class Role(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        ROLE_UNSPECIFIED: _ClassVar[StoredUrl.Role]
        SEED: _ClassVar[StoredUrl.Role]
        SITEMAP: _ClassVar[StoredUrl.Role]
        LINK: _ClassVar[StoredUrl.Role]
        LISTED: _ClassVar[StoredUrl.Role]
        ITEM: _ClassVar[StoredUrl.Role]
    ROLE_UNSPECIFIED: StoredUrl.Role
    SEED: StoredUrl.Role
    SITEMAP: StoredUrl.Role
    LINK: StoredUrl.Role
    LISTED: StoredUrl.Role
    ITEM: StoredUrl.Role
    URL_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    FETCH_TIME_FIELD_NUMBER: _ClassVar[int]
    DOCUMENT_ID_FIELD_NUMBER: _ClassVar[int]
    DEPTH_FIELD_NUMBER: _ClassVar[int]
    ROLE_FIELD_NUMBER: _ClassVar[int]
    SITE_FIELD_NUMBER: _ClassVar[int]
    REDIRECTS_FIELD_NUMBER: _ClassVar[int]
    ATTEMPTS_FIELD_NUMBER: _ClassVar[int]
    ETAG_FIELD_NUMBER: _ClassVar[int]
    LAST_MODIFIED_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    TEXT_DIGEST_FIELD_NUMBER: _ClassVar[int]
    REVISIT_SECONDS_FIELD_NUMBER: _ClassVar[int]
    FRUITFUL_DEPTH_FIELD_NUMBER: _ClassVar[int]
    PARENT_SHAPE_FIELD_NUMBER: _ClassVar[int]
    PATIENCE_FIELD_NUMBER: _ClassVar[int]
    UPDATED_FIELD_NUMBER: _ClassVar[int]
    PUBLISHED_FIELD_NUMBER: _ClassVar[int]
    TITLE_FIELD_NUMBER: _ClassVar[int]
    SUMMARY_FIELD_NUMBER: _ClassVar[int]
    LINK_FIELD_NUMBER: _ClassVar[int]
    SHARED_FIELD_NUMBER: _ClassVar[int]
    GUID_FIELD_NUMBER: _ClassVar[int]
    CHANGED_FIELD_NUMBER: _ClassVar[int]
    LINK_TEXT_FIELD_NUMBER: _ClassVar[int]
    TRAIL_FIELD_NUMBER: _ClassVar[int]
    TEMPORARY_FIELD_NUMBER: _ClassVar[int]
    BACKLOG_FIELD_NUMBER: _ClassVar[int]
    IS_LISTING_FIELD_NUMBER: _ClassVar[int]
    IS_FILE_FIELD_NUMBER: _ClassVar[int]
    BLOCKED_FIELD_NUMBER: _ClassVar[int]
    ARTICLE_FIELD_NUMBER: _ClassVar[int]
    FORMAT_FIELD_NUMBER: _ClassVar[int]
    url: str
    state: UrlState
    reason: str
    fetch_time: str
    document_id: str
    depth: int
    role: StoredUrl.Role
    site: str
    redirects: int
    attempts: int
    etag: str
    last_modified: str
    revision: int
    text_digest: int
    revisit_seconds: float
    fruitful_depth: int
    parent_shape: int
    patience: int
    updated: str
    published: str
    title: str
    summary: str
    link: str
    shared: bool
    guid: str
    changed: bool
    link_text: str
    trail: _containers.RepeatedScalarFieldContainer[str]
    temporary: bool
    backlog: bool
    is_listing: bool
    is_file: bool
    blocked: bool
    article: StoredArticle
    format: int
    def __init__(self, url: _Optional[str] = ..., state: _Optional[_Union[UrlState, str]] = ..., reason: _Optional[str] = ..., fetch_time: _Optional[str] = ..., document_id: _Optional[str] = ..., depth: _Optional[int] = ..., role: _Optional[_Union[StoredUrl.Role, str]] = ..., site: _Optional[str] = ..., redirects: _Optional[int] = ..., attempts: _Optional[int] = ..., etag: _Optional[str] = ..., last_modified: _Optional[str] = ..., revision: _Optional[int] = ..., text_digest: _Optional[int] = ..., revisit_seconds: _Optional[float] = ..., fruitful_depth: _Optional[int] = ..., parent_shape: _Optional[int] = ..., patience: _Optional[int] = ..., updated: _Optional[str] = ..., published: _Optional[str] = ..., title: _Optional[str] = ..., summary: _Optional[str] = ..., link: _Optional[str] = ..., shared: _Optional[bool] = ..., guid: _Optional[str] = ..., changed: _Optional[bool] = ..., link_text: _Optional[str] = ..., trail: _Optional[_Iterable[str]] = ..., temporary: _Optional[bool] = ..., backlog: _Optional[bool] = ..., is_listing: _Optional[bool] = ..., is_file: _Optional[bool] = ..., blocked: _Optional[bool] = ..., article: _Optional[_Union[StoredArticle, _Mapping]] = ..., format: _Optional[int] = ...) -> None: ...

class StoredArticle(_message.Message):
    __slots__ = ("title", "size", "ending", "dated", "pages", "has_wall_phrase", "salt")
    TITLE_FIELD_NUMBER: _ClassVar[int]
    SIZE_FIELD_NUMBER: _ClassVar[int]
    ENDING_FIELD_NUMBER: _ClassVar[int]
    DATED_FIELD_NUMBER: _ClassVar[int]
    PAGES_FIELD_NUMBER: _ClassVar[int]
    HAS_WALL_PHRASE_FIELD_NUMBER: _ClassVar[int]
    SALT_FIELD_NUMBER: _ClassVar[int]
    title: str
    size: int
    ending: str
    dated: bool
    pages: int
    has_wall_phrase: bool
    salt: int
    def __init__(self, title: _Optional[str] = ..., size: _Optional[int] = ..., ending: _Optional[str] = ..., dated: _Optional[bool] = ..., pages: _Optional[int] = ..., has_wall_phrase: _Optional[bool] = ..., salt: _Optional[int] = ...) -> None: ...

class StoredItems(_message.Message):
    __slots__ = ("items",)
    ITEMS_FIELD_NUMBER: _ClassVar[int]
    items: _containers.RepeatedCompositeFieldContainer[StoredUrl]
    def __init__(self, items: _Optional[_Iterable[_Union[StoredUrl, _Mapping]]] = ...) -> None: ...

class StoredTime(_message.Message):
    __slots__ = ("published", "rank", "source_id")
    PUBLISHED_FIELD_NUMBER: _ClassVar[int]
    RANK_FIELD_NUMBER: _ClassVar[int]
    SOURCE_ID_FIELD_NUMBER: _ClassVar[int]
    published: str
    rank: int
    source_id: str
    def __init__(self, published: _Optional[str] = ..., rank: _Optional[int] = ..., source_id: _Optional[str] = ...) -> None: ...
