from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class CheckSentimentRequest(_message.Message):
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

class CheckSentimentResponse(_message.Message):
    __slots__ = ("sentiment", "sentiment_score", "reported", "reasons")
    SENTIMENT_FIELD_NUMBER: _ClassVar[int]
    SENTIMENT_SCORE_FIELD_NUMBER: _ClassVar[int]
    REPORTED_FIELD_NUMBER: _ClassVar[int]
    REASONS_FIELD_NUMBER: _ClassVar[int]
    sentiment: str
    sentiment_score: float
    reported: bool
    reasons: _containers.RepeatedCompositeFieldContainer[SentimentReason]
    def __init__(self, sentiment: _Optional[str] = ..., sentiment_score: _Optional[float] = ..., reported: _Optional[bool] = ..., reasons: _Optional[_Iterable[_Union[SentimentReason, _Mapping]]] = ...) -> None: ...

class SentimentReason(_message.Message):
    __slots__ = ("word", "weight")
    WORD_FIELD_NUMBER: _ClassVar[int]
    WEIGHT_FIELD_NUMBER: _ClassVar[int]
    word: str
    weight: float
    def __init__(self, word: _Optional[str] = ..., weight: _Optional[float] = ...) -> None: ...

class ReportSentimentRequest(_message.Message):
    __slots__ = ("id", "sentiment", "undo", "collection")
    ID_FIELD_NUMBER: _ClassVar[int]
    SENTIMENT_FIELD_NUMBER: _ClassVar[int]
    UNDO_FIELD_NUMBER: _ClassVar[int]
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    id: str
    sentiment: str
    undo: bool
    collection: str
    def __init__(self, id: _Optional[str] = ..., sentiment: _Optional[str] = ..., undo: _Optional[bool] = ..., collection: _Optional[str] = ...) -> None: ...

class ReportSentimentResponse(_message.Message):
    __slots__ = ("changed",)
    CHANGED_FIELD_NUMBER: _ClassVar[int]
    changed: bool
    def __init__(self, changed: _Optional[bool] = ...) -> None: ...

class ListSentimentReportsRequest(_message.Message):
    __slots__ = ("collection",)
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    collection: str
    def __init__(self, collection: _Optional[str] = ...) -> None: ...

class ListSentimentReportsResponse(_message.Message):
    __slots__ = ("sentiments",)
    class SentimentsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    SENTIMENTS_FIELD_NUMBER: _ClassVar[int]
    sentiments: _containers.ScalarMap[str, str]
    def __init__(self, sentiments: _Optional[_Mapping[str, str]] = ...) -> None: ...

class PublishSentimentModelRequest(_message.Message):
    __slots__ = ("model",)
    MODEL_FIELD_NUMBER: _ClassVar[int]
    model: bytes
    def __init__(self, model: _Optional[bytes] = ...) -> None: ...

class PublishSentimentModelResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class GetSentimentModelRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class GetSentimentModelResponse(_message.Message):
    __slots__ = ("model",)
    MODEL_FIELD_NUMBER: _ClassVar[int]
    model: bytes
    def __init__(self, model: _Optional[bytes] = ...) -> None: ...
