from wenliu.v1 import search_pb2 as _search_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Destination(_message.Message):
    __slots__ = ("url", "format", "secret")
    class Format(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        FORMAT_UNSPECIFIED: _ClassVar[Destination.Format]
        WEBHOOK: _ClassVar[Destination.Format]
        FEISHU: _ClassVar[Destination.Format]
        DINGTALK: _ClassVar[Destination.Format]
        WECOM: _ClassVar[Destination.Format]
        SLACK: _ClassVar[Destination.Format]
        EMAIL: _ClassVar[Destination.Format]
    FORMAT_UNSPECIFIED: Destination.Format
    WEBHOOK: Destination.Format
    FEISHU: Destination.Format
    DINGTALK: Destination.Format
    WECOM: Destination.Format
    SLACK: Destination.Format
    EMAIL: Destination.Format
    URL_FIELD_NUMBER: _ClassVar[int]
    FORMAT_FIELD_NUMBER: _ClassVar[int]
    SECRET_FIELD_NUMBER: _ClassVar[int]
    url: str
    format: Destination.Format
    secret: str
    def __init__(self, url: _Optional[str] = ..., format: _Optional[_Union[Destination.Format, str]] = ..., secret: _Optional[str] = ...) -> None: ...

class Alert(_message.Message):
    __slots__ = ("id", "name", "query", "match", "created", "destination", "digest_seconds", "paused", "filter", "surge", "briefing", "last_surge", "next_briefing_time", "time_zone", "matches", "waiting", "last_match_time", "health", "collection")
    ID_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    QUERY_FIELD_NUMBER: _ClassVar[int]
    MATCH_FIELD_NUMBER: _ClassVar[int]
    CREATED_FIELD_NUMBER: _ClassVar[int]
    DESTINATION_FIELD_NUMBER: _ClassVar[int]
    DIGEST_SECONDS_FIELD_NUMBER: _ClassVar[int]
    PAUSED_FIELD_NUMBER: _ClassVar[int]
    FILTER_FIELD_NUMBER: _ClassVar[int]
    SURGE_FIELD_NUMBER: _ClassVar[int]
    BRIEFING_FIELD_NUMBER: _ClassVar[int]
    LAST_SURGE_FIELD_NUMBER: _ClassVar[int]
    NEXT_BRIEFING_TIME_FIELD_NUMBER: _ClassVar[int]
    TIME_ZONE_FIELD_NUMBER: _ClassVar[int]
    MATCHES_FIELD_NUMBER: _ClassVar[int]
    WAITING_FIELD_NUMBER: _ClassVar[int]
    LAST_MATCH_TIME_FIELD_NUMBER: _ClassVar[int]
    HEALTH_FIELD_NUMBER: _ClassVar[int]
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    id: str
    name: str
    query: str
    match: _search_pb2.Match
    created: str
    destination: Destination
    digest_seconds: float
    paused: bool
    filter: str
    surge: SurgeRule
    briefing: DailyBriefing
    last_surge: Surge
    next_briefing_time: str
    time_zone: str
    matches: int
    waiting: int
    last_match_time: str
    health: DeliveryHealth
    collection: str
    def __init__(self, id: _Optional[str] = ..., name: _Optional[str] = ..., query: _Optional[str] = ..., match: _Optional[_Union[_search_pb2.Match, str]] = ..., created: _Optional[str] = ..., destination: _Optional[_Union[Destination, _Mapping]] = ..., digest_seconds: _Optional[float] = ..., paused: _Optional[bool] = ..., filter: _Optional[str] = ..., surge: _Optional[_Union[SurgeRule, _Mapping]] = ..., briefing: _Optional[_Union[DailyBriefing, _Mapping]] = ..., last_surge: _Optional[_Union[Surge, _Mapping]] = ..., next_briefing_time: _Optional[str] = ..., time_zone: _Optional[str] = ..., matches: _Optional[int] = ..., waiting: _Optional[int] = ..., last_match_time: _Optional[str] = ..., health: _Optional[_Union[DeliveryHealth, _Mapping]] = ..., collection: _Optional[str] = ...) -> None: ...

class SurgeRule(_message.Message):
    __slots__ = ("ratio", "min_documents")
    RATIO_FIELD_NUMBER: _ClassVar[int]
    MIN_DOCUMENTS_FIELD_NUMBER: _ClassVar[int]
    ratio: float
    min_documents: int
    def __init__(self, ratio: _Optional[float] = ..., min_documents: _Optional[int] = ...) -> None: ...

class Surge(_message.Message):
    __slots__ = ("after", "before", "documents", "usual", "last_seen_time")
    AFTER_FIELD_NUMBER: _ClassVar[int]
    BEFORE_FIELD_NUMBER: _ClassVar[int]
    DOCUMENTS_FIELD_NUMBER: _ClassVar[int]
    USUAL_FIELD_NUMBER: _ClassVar[int]
    LAST_SEEN_TIME_FIELD_NUMBER: _ClassVar[int]
    after: str
    before: str
    documents: int
    usual: float
    last_seen_time: str
    def __init__(self, after: _Optional[str] = ..., before: _Optional[str] = ..., documents: _Optional[int] = ..., usual: _Optional[float] = ..., last_seen_time: _Optional[str] = ...) -> None: ...

class DailyBriefing(_message.Message):
    __slots__ = ("time", "language")
    TIME_FIELD_NUMBER: _ClassVar[int]
    LANGUAGE_FIELD_NUMBER: _ClassVar[int]
    time: str
    language: str
    def __init__(self, time: _Optional[str] = ..., language: _Optional[str] = ...) -> None: ...

class DeliveryHealth(_message.Message):
    __slots__ = ("sent", "refused", "failures", "last_error", "last_error_time", "last_sent_time", "next_attempt_time", "warning")
    SENT_FIELD_NUMBER: _ClassVar[int]
    REFUSED_FIELD_NUMBER: _ClassVar[int]
    FAILURES_FIELD_NUMBER: _ClassVar[int]
    LAST_ERROR_FIELD_NUMBER: _ClassVar[int]
    LAST_ERROR_TIME_FIELD_NUMBER: _ClassVar[int]
    LAST_SENT_TIME_FIELD_NUMBER: _ClassVar[int]
    NEXT_ATTEMPT_TIME_FIELD_NUMBER: _ClassVar[int]
    WARNING_FIELD_NUMBER: _ClassVar[int]
    sent: int
    refused: int
    failures: int
    last_error: str
    last_error_time: str
    last_sent_time: str
    next_attempt_time: str
    warning: str
    def __init__(self, sent: _Optional[int] = ..., refused: _Optional[int] = ..., failures: _Optional[int] = ..., last_error: _Optional[str] = ..., last_error_time: _Optional[str] = ..., last_sent_time: _Optional[str] = ..., next_attempt_time: _Optional[str] = ..., warning: _Optional[str] = ...) -> None: ...

class AlertMatch(_message.Message):
    __slots__ = ("hit", "time", "cursor")
    HIT_FIELD_NUMBER: _ClassVar[int]
    TIME_FIELD_NUMBER: _ClassVar[int]
    CURSOR_FIELD_NUMBER: _ClassVar[int]
    hit: _search_pb2.Hit
    time: str
    cursor: str
    def __init__(self, hit: _Optional[_Union[_search_pb2.Hit, _Mapping]] = ..., time: _Optional[str] = ..., cursor: _Optional[str] = ...) -> None: ...

class AddAlertRequest(_message.Message):
    __slots__ = ("name", "query", "match", "destination", "digest_seconds", "filter", "surge", "briefing", "last_surge", "allow_unknown_fields", "time_zone", "collection")
    NAME_FIELD_NUMBER: _ClassVar[int]
    QUERY_FIELD_NUMBER: _ClassVar[int]
    MATCH_FIELD_NUMBER: _ClassVar[int]
    DESTINATION_FIELD_NUMBER: _ClassVar[int]
    DIGEST_SECONDS_FIELD_NUMBER: _ClassVar[int]
    FILTER_FIELD_NUMBER: _ClassVar[int]
    SURGE_FIELD_NUMBER: _ClassVar[int]
    BRIEFING_FIELD_NUMBER: _ClassVar[int]
    LAST_SURGE_FIELD_NUMBER: _ClassVar[int]
    ALLOW_UNKNOWN_FIELDS_FIELD_NUMBER: _ClassVar[int]
    TIME_ZONE_FIELD_NUMBER: _ClassVar[int]
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    name: str
    query: str
    match: _search_pb2.Match
    destination: Destination
    digest_seconds: float
    filter: str
    surge: SurgeRule
    briefing: DailyBriefing
    last_surge: Surge
    allow_unknown_fields: bool
    time_zone: str
    collection: str
    def __init__(self, name: _Optional[str] = ..., query: _Optional[str] = ..., match: _Optional[_Union[_search_pb2.Match, str]] = ..., destination: _Optional[_Union[Destination, _Mapping]] = ..., digest_seconds: _Optional[float] = ..., filter: _Optional[str] = ..., surge: _Optional[_Union[SurgeRule, _Mapping]] = ..., briefing: _Optional[_Union[DailyBriefing, _Mapping]] = ..., last_surge: _Optional[_Union[Surge, _Mapping]] = ..., allow_unknown_fields: _Optional[bool] = ..., time_zone: _Optional[str] = ..., collection: _Optional[str] = ...) -> None: ...

class AddAlertResponse(_message.Message):
    __slots__ = ("alert", "secret")
    ALERT_FIELD_NUMBER: _ClassVar[int]
    SECRET_FIELD_NUMBER: _ClassVar[int]
    alert: Alert
    secret: str
    def __init__(self, alert: _Optional[_Union[Alert, _Mapping]] = ..., secret: _Optional[str] = ...) -> None: ...

class UpdateAlertRequest(_message.Message):
    __slots__ = ("alert", "destination", "digest_seconds", "paused", "retry", "skip", "query", "filter", "match", "surge", "remove_surge", "briefing", "remove_briefing", "time_zone", "collection")
    ALERT_FIELD_NUMBER: _ClassVar[int]
    DESTINATION_FIELD_NUMBER: _ClassVar[int]
    DIGEST_SECONDS_FIELD_NUMBER: _ClassVar[int]
    PAUSED_FIELD_NUMBER: _ClassVar[int]
    RETRY_FIELD_NUMBER: _ClassVar[int]
    SKIP_FIELD_NUMBER: _ClassVar[int]
    QUERY_FIELD_NUMBER: _ClassVar[int]
    FILTER_FIELD_NUMBER: _ClassVar[int]
    MATCH_FIELD_NUMBER: _ClassVar[int]
    SURGE_FIELD_NUMBER: _ClassVar[int]
    REMOVE_SURGE_FIELD_NUMBER: _ClassVar[int]
    BRIEFING_FIELD_NUMBER: _ClassVar[int]
    REMOVE_BRIEFING_FIELD_NUMBER: _ClassVar[int]
    TIME_ZONE_FIELD_NUMBER: _ClassVar[int]
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    alert: str
    destination: Destination
    digest_seconds: float
    paused: bool
    retry: bool
    skip: bool
    query: str
    filter: str
    match: _search_pb2.Match
    surge: SurgeRule
    remove_surge: bool
    briefing: DailyBriefing
    remove_briefing: bool
    time_zone: str
    collection: str
    def __init__(self, alert: _Optional[str] = ..., destination: _Optional[_Union[Destination, _Mapping]] = ..., digest_seconds: _Optional[float] = ..., paused: _Optional[bool] = ..., retry: _Optional[bool] = ..., skip: _Optional[bool] = ..., query: _Optional[str] = ..., filter: _Optional[str] = ..., match: _Optional[_Union[_search_pb2.Match, str]] = ..., surge: _Optional[_Union[SurgeRule, _Mapping]] = ..., remove_surge: _Optional[bool] = ..., briefing: _Optional[_Union[DailyBriefing, _Mapping]] = ..., remove_briefing: _Optional[bool] = ..., time_zone: _Optional[str] = ..., collection: _Optional[str] = ...) -> None: ...

class UpdateAlertResponse(_message.Message):
    __slots__ = ("alert", "secret")
    ALERT_FIELD_NUMBER: _ClassVar[int]
    SECRET_FIELD_NUMBER: _ClassVar[int]
    alert: Alert
    secret: str
    def __init__(self, alert: _Optional[_Union[Alert, _Mapping]] = ..., secret: _Optional[str] = ...) -> None: ...

class RemoveAlertRequest(_message.Message):
    __slots__ = ("alert", "collection")
    ALERT_FIELD_NUMBER: _ClassVar[int]
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    alert: str
    collection: str
    def __init__(self, alert: _Optional[str] = ..., collection: _Optional[str] = ...) -> None: ...

class RemoveAlertResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class TestAlertRequest(_message.Message):
    __slots__ = ("alert", "collection")
    ALERT_FIELD_NUMBER: _ClassVar[int]
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    alert: str
    collection: str
    def __init__(self, alert: _Optional[str] = ..., collection: _Optional[str] = ...) -> None: ...

class TestAlertResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class GetAlertRequest(_message.Message):
    __slots__ = ("alert", "collection")
    ALERT_FIELD_NUMBER: _ClassVar[int]
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    alert: str
    collection: str
    def __init__(self, alert: _Optional[str] = ..., collection: _Optional[str] = ...) -> None: ...

class GetAlertResponse(_message.Message):
    __slots__ = ("alert",)
    ALERT_FIELD_NUMBER: _ClassVar[int]
    alert: Alert
    def __init__(self, alert: _Optional[_Union[Alert, _Mapping]] = ...) -> None: ...

class ListAlertsRequest(_message.Message):
    __slots__ = ("limit", "page_token", "collection")
    LIMIT_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    limit: int
    page_token: str
    collection: str
    def __init__(self, limit: _Optional[int] = ..., page_token: _Optional[str] = ..., collection: _Optional[str] = ...) -> None: ...

class ListAlertsResponse(_message.Message):
    __slots__ = ("alerts", "total", "next_page_token")
    ALERTS_FIELD_NUMBER: _ClassVar[int]
    TOTAL_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    alerts: _containers.RepeatedCompositeFieldContainer[Alert]
    total: int
    next_page_token: str
    def __init__(self, alerts: _Optional[_Iterable[_Union[Alert, _Mapping]]] = ..., total: _Optional[int] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class ListAlertMatchesRequest(_message.Message):
    __slots__ = ("alert", "limit", "page_token", "collection")
    ALERT_FIELD_NUMBER: _ClassVar[int]
    LIMIT_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    alert: str
    limit: int
    page_token: str
    collection: str
    def __init__(self, alert: _Optional[str] = ..., limit: _Optional[int] = ..., page_token: _Optional[str] = ..., collection: _Optional[str] = ...) -> None: ...

class ListAlertMatchesResponse(_message.Message):
    __slots__ = ("matches", "next_page_token")
    MATCHES_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    matches: _containers.RepeatedCompositeFieldContainer[AlertMatch]
    next_page_token: str
    def __init__(self, matches: _Optional[_Iterable[_Union[AlertMatch, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class WatchRequest(_message.Message):
    __slots__ = ("query", "match", "alert", "cursor", "keep_seconds", "filter", "heartbeat_seconds", "time_zone", "collection")
    QUERY_FIELD_NUMBER: _ClassVar[int]
    MATCH_FIELD_NUMBER: _ClassVar[int]
    ALERT_FIELD_NUMBER: _ClassVar[int]
    CURSOR_FIELD_NUMBER: _ClassVar[int]
    KEEP_SECONDS_FIELD_NUMBER: _ClassVar[int]
    FILTER_FIELD_NUMBER: _ClassVar[int]
    HEARTBEAT_SECONDS_FIELD_NUMBER: _ClassVar[int]
    TIME_ZONE_FIELD_NUMBER: _ClassVar[int]
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    query: str
    match: _search_pb2.Match
    alert: str
    cursor: str
    keep_seconds: float
    filter: str
    heartbeat_seconds: float
    time_zone: str
    collection: str
    def __init__(self, query: _Optional[str] = ..., match: _Optional[_Union[_search_pb2.Match, str]] = ..., alert: _Optional[str] = ..., cursor: _Optional[str] = ..., keep_seconds: _Optional[float] = ..., filter: _Optional[str] = ..., heartbeat_seconds: _Optional[float] = ..., time_zone: _Optional[str] = ..., collection: _Optional[str] = ...) -> None: ...

class WatchResponse(_message.Message):
    __slots__ = ("matches", "cursor")
    MATCHES_FIELD_NUMBER: _ClassVar[int]
    CURSOR_FIELD_NUMBER: _ClassVar[int]
    matches: _containers.RepeatedCompositeFieldContainer[AlertMatch]
    cursor: str
    def __init__(self, matches: _Optional[_Iterable[_Union[AlertMatch, _Mapping]]] = ..., cursor: _Optional[str] = ...) -> None: ...

class StoredAlert(_message.Message):
    __slots__ = ("alert", "since", "planned", "outgoing", "refused", "edits")
    ALERT_FIELD_NUMBER: _ClassVar[int]
    SINCE_FIELD_NUMBER: _ClassVar[int]
    PLANNED_FIELD_NUMBER: _ClassVar[int]
    OUTGOING_FIELD_NUMBER: _ClassVar[int]
    REFUSED_FIELD_NUMBER: _ClassVar[int]
    EDITS_FIELD_NUMBER: _ClassVar[int]
    alert: Alert
    since: _containers.RepeatedScalarFieldContainer[int]
    planned: int
    outgoing: _containers.RepeatedCompositeFieldContainer[PlannedMessage]
    refused: _containers.RepeatedCompositeFieldContainer[PlannedMessage]
    edits: int
    def __init__(self, alert: _Optional[_Union[Alert, _Mapping]] = ..., since: _Optional[_Iterable[int]] = ..., planned: _Optional[int] = ..., outgoing: _Optional[_Iterable[_Union[PlannedMessage, _Mapping]]] = ..., refused: _Optional[_Iterable[_Union[PlannedMessage, _Mapping]]] = ..., edits: _Optional[int] = ...) -> None: ...

class PlannedMessage(_message.Message):
    __slots__ = ("key", "after", "through", "continued", "was_refused", "returns", "surge", "briefing_time", "parts_sent")
    KEY_FIELD_NUMBER: _ClassVar[int]
    AFTER_FIELD_NUMBER: _ClassVar[int]
    THROUGH_FIELD_NUMBER: _ClassVar[int]
    CONTINUED_FIELD_NUMBER: _ClassVar[int]
    WAS_REFUSED_FIELD_NUMBER: _ClassVar[int]
    RETURNS_FIELD_NUMBER: _ClassVar[int]
    SURGE_FIELD_NUMBER: _ClassVar[int]
    BRIEFING_TIME_FIELD_NUMBER: _ClassVar[int]
    PARTS_SENT_FIELD_NUMBER: _ClassVar[int]
    key: str
    after: int
    through: int
    continued: bool
    was_refused: bool
    returns: int
    surge: Surge
    briefing_time: str
    parts_sent: int
    def __init__(self, key: _Optional[str] = ..., after: _Optional[int] = ..., through: _Optional[int] = ..., continued: _Optional[bool] = ..., was_refused: _Optional[bool] = ..., returns: _Optional[int] = ..., surge: _Optional[_Union[Surge, _Mapping]] = ..., briefing_time: _Optional[str] = ..., parts_sent: _Optional[int] = ...) -> None: ...
