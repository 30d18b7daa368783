from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class StatusRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class StatusResponse(_message.Message):
    __slots__ = ("ready", "problems", "documents", "dead_letters", "services", "partitions", "format_version", "redis_megabytes", "warnings")
    READY_FIELD_NUMBER: _ClassVar[int]
    PROBLEMS_FIELD_NUMBER: _ClassVar[int]
    DOCUMENTS_FIELD_NUMBER: _ClassVar[int]
    DEAD_LETTERS_FIELD_NUMBER: _ClassVar[int]
    SERVICES_FIELD_NUMBER: _ClassVar[int]
    PARTITIONS_FIELD_NUMBER: _ClassVar[int]
    FORMAT_VERSION_FIELD_NUMBER: _ClassVar[int]
    REDIS_MEGABYTES_FIELD_NUMBER: _ClassVar[int]
    WARNINGS_FIELD_NUMBER: _ClassVar[int]
    ready: bool
    problems: _containers.RepeatedScalarFieldContainer[str]
    documents: int
    dead_letters: int
    services: _containers.RepeatedCompositeFieldContainer[ServiceStatus]
    partitions: int
    format_version: int
    redis_megabytes: int
    warnings: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, ready: _Optional[bool] = ..., problems: _Optional[_Iterable[str]] = ..., documents: _Optional[int] = ..., dead_letters: _Optional[int] = ..., services: _Optional[_Iterable[_Union[ServiceStatus, _Mapping]]] = ..., partitions: _Optional[int] = ..., format_version: _Optional[int] = ..., redis_megabytes: _Optional[int] = ..., warnings: _Optional[_Iterable[str]] = ...) -> None: ...

class ServiceStatus(_message.Message):
    __slots__ = ("name", "replicas", "stage", "lag", "documents", "batches", "seconds", "dead_letters")
    NAME_FIELD_NUMBER: _ClassVar[int]
    REPLICAS_FIELD_NUMBER: _ClassVar[int]
    STAGE_FIELD_NUMBER: _ClassVar[int]
    LAG_FIELD_NUMBER: _ClassVar[int]
    DOCUMENTS_FIELD_NUMBER: _ClassVar[int]
    BATCHES_FIELD_NUMBER: _ClassVar[int]
    SECONDS_FIELD_NUMBER: _ClassVar[int]
    DEAD_LETTERS_FIELD_NUMBER: _ClassVar[int]
    name: str
    replicas: int
    stage: bool
    lag: int
    documents: float
    batches: float
    seconds: float
    dead_letters: float
    def __init__(self, name: _Optional[str] = ..., replicas: _Optional[int] = ..., stage: _Optional[bool] = ..., lag: _Optional[int] = ..., documents: _Optional[float] = ..., batches: _Optional[float] = ..., seconds: _Optional[float] = ..., dead_letters: _Optional[float] = ...) -> None: ...

class DescribeProcessRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class DescribeProcessResponse(_message.Message):
    __slots__ = ("services",)
    SERVICES_FIELD_NUMBER: _ClassVar[int]
    services: _containers.RepeatedCompositeFieldContainer[ServiceProgress]
    def __init__(self, services: _Optional[_Iterable[_Union[ServiceProgress, _Mapping]]] = ...) -> None: ...

class ServiceProgress(_message.Message):
    __slots__ = ("status", "origins", "problem")
    class OriginsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: int
        value: int
        def __init__(self, key: _Optional[int] = ..., value: _Optional[int] = ...) -> None: ...
    STATUS_FIELD_NUMBER: _ClassVar[int]
    ORIGINS_FIELD_NUMBER: _ClassVar[int]
    PROBLEM_FIELD_NUMBER: _ClassVar[int]
    status: ServiceStatus
    origins: _containers.ScalarMap[int, int]
    problem: str
    def __init__(self, status: _Optional[_Union[ServiceStatus, _Mapping]] = ..., origins: _Optional[_Mapping[int, int]] = ..., problem: _Optional[str] = ...) -> None: ...
