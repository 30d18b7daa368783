"""The Synonyms service."""

from collections.abc import Iterable

from wenliu.core.text.folding import fold_text
from wenliu.engine.expansion.synonyms import stems_of
from wenliu.errors import InvalidInput
from wenliu.storage.connection import Store
from wenliu.storage.synonyms import StoredSynonyms
from wenliu.v1 import synonyms_pb2 as pb

MAX_RULES, MAX_ENTRIES, MAX_CHARACTERS = 50_000, 100, 100
# So that one answer can list them all.
MAX_BYTES = 3_000_000


class SynonymsServicer:
    def __init__(self, store: Store) -> None:
        self._stored = StoredSynonyms(store)

    def add_synonyms(self, request: pb.AddSynonymsRequest) -> pb.AddSynonymsResponse:
        if not request.rules:
            raise InvalidInput("give at least one rule")
        _check_size(list(request.rules))
        given = {_identity(rule): rule for rule in _checked(request.rules)}
        known = {_identity(rule): rule for rule in self._stored.rules(request.collection)}
        added = [rule for identity, rule in given.items() if identity not in known]
        removed = [rule for own, rule in known.items() if request.replace and own not in given]
        if not request.replace:
            _check_size([*known.values(), *added])
        self._stored.change(request.collection, removed, added)
        return pb.AddSynonymsResponse(added=len(added), removed=len(removed))

    def remove_synonyms(self, request: pb.RemoveSynonymsRequest) -> pb.RemoveSynonymsResponse:
        if bool(request.words) == request.all:
            raise InvalidInput("either name some words, or ask for all")
        removed = self._with_words(request.collection, request.words)
        self._stored.change(request.collection, removed)
        return pb.RemoveSynonymsResponse(removed=removed)

    def list_synonyms(self, request: pb.ListSynonymsRequest) -> pb.ListSynonymsResponse:
        return pb.ListSynonymsResponse(rules=self._with_words(request.collection, request.words))

    def _with_words(self, collection: str, words: Iterable[str]) -> list[pb.SynonymRule]:
        wanted = _folded(map(_tidy, words))
        rules = self._stored.rules(collection)
        return [r for r in rules if not wanted or wanted <= _folded([*r.words, *r.replacements])]


def _tidy(text: str) -> str:
    return " ".join(text.split())


def _folded(texts: Iterable[str]) -> frozenset[str]:
    return frozenset(map(fold_text, texts))


def _identity(rule: pb.SynonymRule) -> tuple[frozenset[str], frozenset[str]]:
    return _folded(rule.words), _folded(rule.replacements)


def _check_size(rules: list[pb.SynonymRule]) -> None:
    if len(rules) > MAX_RULES or sum(rule.ByteSize() for rule in rules) > MAX_BYTES:
        raise InvalidInput(
            f"a collection may have {MAX_RULES:,} synonym rules, of {MAX_BYTES // 10**6} MB in all"
        )


def _checked(given: Iterable[pb.SynonymRule]) -> list[pb.SynonymRule]:
    rules, texts = [], []
    for rule in given:
        words, others = (
            [*dict.fromkeys(map(_tidy, own))] for own in (rule.words, rule.replacements)
        )
        shown = repr(", ".join(words + others)[:60])
        if not words or len(words) + len(others) < 2:
            raise InvalidInput(f"a rule needs two entries or more, unlike {shown}")
        if len(words) + len(others) > MAX_ENTRIES or max(map(len, words + others)) > MAX_CHARACTERS:
            raise InvalidInput(
                f"a rule may have {MAX_ENTRIES} entries of {MAX_CHARACTERS} characters: {shown}"
            )
        rules.append(pb.SynonymRule(words=words, replacements=others))
        texts += words + others
    for text, stems in zip(texts, stems_of(texts), strict=True):
        if not stems:
            raise InvalidInput(f"the entry {text!r} has nothing to search for")
    return rules
