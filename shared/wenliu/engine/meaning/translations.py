"""The shipped table of what may stand for a phrase: its translations, and words near to it."""

from functools import cache

import numpy as np

from wenliu.core.models.files import load_shipped
from wenliu.engine.index.vectors import phrase_hashes, phrase_table, read_phrases
from wenliu.native.perfect_hash import look_up
from wenliu.native.ragged import Ragged

WEIGHT_STEPS = 32  # the table holds bytes
_STOP_WORDS = """
    a about an and are as at be been by did do does for from had has have he her his how i if in
    into is it many me much my of on or s she than that the their there these they this those to
    was we were what when where which who whom whose why will with would you your
    的 地 得 了 是 在 和 与 及 或 吗 呢 吧 啊 有 被 把 个 之 这 那 几 何 谁 哪 我 你 他 她 它 也 都
    什么 怎么 怎样 怎么样 如何 哪些 哪个 哪里 多少 为什么 为何 关于 一个 这个 那个 是否
"""


@cache
def stop_words() -> frozenset[int]:
    """The `phrase_hash` of each word that only holds a question together."""
    return frozenset(phrase_hashes(_STOP_WORDS.split()).tolist())


class Translations:
    def __init__(self) -> None:
        arrays = load_shipped("translations")
        # The phrases stay in UTF-8, where they take a tenth of the memory.
        self._text: bytes = arrays["phrases"].tobytes() + b"\n"
        self._starts = np.append(0, np.flatnonzero(np.frombuffer(self._text, np.uint8) == 10) + 1)
        self._table = phrase_table(self._text.decode().split("\n")[:-1])
        # Their rows follow those of the phrases.
        forms = enumerate(read_phrases(arrays["forms"]), len(self._starts))
        self._forms = {form: number for number, form in forms}
        self._targets = Ragged.of(arrays["targets"], arrays["counts"])
        self._weights = Ragged(arrays["weights"], self._targets.bounds)

    def of(self, hashed: int, folded: str = "") -> list[tuple[str, float]]:
        """For a `phrase_hash`, each phrase and its weight, the highest first. That is at most 1.

        The hash is of stems. With its `folded` text, a word such as "earnings" has its own senses.
        """
        if not (found := self._forms.get(folded) or look_up(self._table, np.uint64(hashed))):
            return []
        targets, weights = self._targets.row(found - 1), self._weights.row(found - 1) / WEIGHT_STEPS
        spans = zip(self._starts[targets].tolist(), self._starts[targets + 1].tolist(), strict=True)
        phrases = (self._text[start : end - 1].decode() for start, end in spans)
        return list(zip(phrases, weights.tolist(), strict=True))


translations = cache(Translations)
