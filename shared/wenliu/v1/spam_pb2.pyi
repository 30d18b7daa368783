from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class SpamVerdict(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    SPAM_VERDICT_UNSPECIFIED: _ClassVar[SpamVerdict]
    SPAM: _ClassVar[SpamVerdict]
    HAM: _ClassVar[SpamVerdict]
SPAM_VERDICT_UNSPECIFIED: SpamVerdict
SPAM: SpamVerdict
HAM: SpamVerdict

class CheckSpamRequest(_message.Message):
    __slots__ = ("id", "title", "text", "collection")
    ID_FIELD_NUMBER: _ClassVar[int]
    TITLE_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    id: str
    title: str
    text: str
    collection: str
    def __init__(self, id: _Optional[str] = ..., title: _Optional[str] = ..., text: _Optional[str] = ..., collection: _Optional[str] = ...) -> None: ...

class CheckSpamResponse(_message.Message):
    __slots__ = ("spam", "spam_score", "reported", "reasons")
    SPAM_FIELD_NUMBER: _ClassVar[int]
    SPAM_SCORE_FIELD_NUMBER: _ClassVar[int]
    REPORTED_FIELD_NUMBER: _ClassVar[int]
    REASONS_FIELD_NUMBER: _ClassVar[int]
    spam: bool
    spam_score: float
    reported: bool
    reasons: _containers.RepeatedCompositeFieldContainer[SpamReason]
    def __init__(self, spam: _Optional[bool] = ..., spam_score: _Optional[float] = ..., reported: _Optional[bool] = ..., reasons: _Optional[_Iterable[_Union[SpamReason, _Mapping]]] = ...) -> None: ...

class SpamReason(_message.Message):
    __slots__ = ("word", "weight")
    WORD_FIELD_NUMBER: _ClassVar[int]
    WEIGHT_FIELD_NUMBER: _ClassVar[int]
    word: str
    weight: float
    def __init__(self, word: _Optional[str] = ..., weight: _Optional[float] = ...) -> None: ...

class ReportSpamRequest(_message.Message):
    __slots__ = ("id", "verdict", "undo", "collection")
    ID_FIELD_NUMBER: _ClassVar[int]
    VERDICT_FIELD_NUMBER: _ClassVar[int]
    UNDO_FIELD_NUMBER: _ClassVar[int]
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    id: str
    verdict: SpamVerdict
    undo: bool
    collection: str
    def __init__(self, id: _Optional[str] = ..., verdict: _Optional[_Union[SpamVerdict, str]] = ..., undo: _Optional[bool] = ..., collection: _Optional[str] = ...) -> None: ...

class ReportSpamResponse(_message.Message):
    __slots__ = ("changed",)
    CHANGED_FIELD_NUMBER: _ClassVar[int]
    changed: bool
    def __init__(self, changed: _Optional[bool] = ...) -> None: ...

class ListSpamReportsRequest(_message.Message):
    __slots__ = ("collection",)
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    collection: str
    def __init__(self, collection: _Optional[str] = ...) -> None: ...

class ListSpamReportsResponse(_message.Message):
    __slots__ = ("verdicts",)
    class VerdictsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: SpamVerdict
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[SpamVerdict, str]] = ...) -> None: ...
    VERDICTS_FIELD_NUMBER: _ClassVar[int]
    verdicts: _containers.ScalarMap[str, SpamVerdict]
    def __init__(self, verdicts: _Optional[_Mapping[str, SpamVerdict]] = ...) -> None: ...

class PublishSpamModelRequest(_message.Message):
    __slots__ = ("model",)
    MODEL_FIELD_NUMBER: _ClassVar[int]
    model: bytes
    def __init__(self, model: _Optional[bytes] = ...) -> None: ...

class PublishSpamModelResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class GetSpamModelRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class GetSpamModelResponse(_message.Message):
    __slots__ = ("model",)
    MODEL_FIELD_NUMBER: _ClassVar[int]
    model: bytes
    def __init__(self, model: _Optional[bytes] = ...) -> None: ...
