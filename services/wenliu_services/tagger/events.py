"""Event extraction: users' grammars in Redis, the step that applies them, and their RPCs."""

import logging
import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from importlib.resources import files

from wenliu.core.batch import Batch
from wenliu.core.columns import ENTITIES, WORDS
from wenliu.errors import InvalidInput, NotFound
from wenliu.nlp.segmenter.limits import check_texts
from wenliu.nlp.tagger.tagger import Tagger
from wenliu.storage.connection import Store, key
from wenliu.storage.reloadable import Reloadable
from wenliu.v1 import events_pb2 as pb
from wenliu.v1.document_pb2 import Document
from wenliu_services.tagger.grammar.compiler import Grammar
from wenliu_services.tagger.grammar.matching import EventFinder
from wenliu_services.tagger.grammar.sentences import sentences_of

GRAMMARS = key("grammars", "entries")  # a hash from name to EventGrammar
MAX_GRAMMARS = 32
_NAME = re.compile(r"[\w.-]{1,64}")

_finder = lru_cache(2 * MAX_GRAMMARS)(EventFinder)


def _shipped() -> dict[str, pb.EventGrammar]:
    texts = {
        file.name.removesuffix(".grammar"): file.read_text("utf-8")
        for file in files("wenliu_services.tagger.grammar").joinpath("shipped").iterdir()
    }
    return {
        name: pb.EventGrammar(name=name, rules=rules, shipped=True, types=Grammar(rules).types)
        for name, rules in texts.items()
    }


class Events:
    def __init__(self, store: Store, tagger: Callable[[], Tagger]) -> None:
        self._store = store
        self._tagger = tagger
        self._finders = Reloadable(store, key("grammars", "revision"), self._load_enabled)

    def add_events(self, batch: Batch) -> None:
        """Set each document's events. The batch must have WORDS and ENTITIES."""
        if skipped := self._find(batch, self._finders.current()):
            logging.getLogger("wenliu").warning(
                "events: passed over %d sentences, at the limits on one document", skipped
            )

    def list_grammars(self, _: pb.ListGrammarsRequest) -> pb.ListGrammarsResponse:
        listed = sorted(self._grammars().values(), key=lambda grammar: grammar.name)
        return pb.ListGrammarsResponse(grammars=listed)

    def put_grammar(self, request: pb.PutGrammarRequest) -> pb.PutGrammarResponse:
        if not _NAME.fullmatch(request.name):
            raise InvalidInput("a grammar's name is 1 to 64 letters, digits, dots and dashes")
        if len({*self._grammars(), request.name}) > MAX_GRAMMARS:
            raise InvalidInput(
                f"there may be {MAX_GRAMMARS} grammars, and each may have many rules"
            )
        grammar = pb.EventGrammar(name=request.name, rules=request.rules, on=True)
        grammar.types[:] = _finder(request.rules).grammar.types
        return pb.PutGrammarResponse(grammar=self._save(grammar))

    def switch_grammar(self, request: pb.SwitchGrammarRequest) -> pb.SwitchGrammarResponse:
        grammar = self._get_grammar(request.name)
        grammar.on = request.on
        return pb.SwitchGrammarResponse(grammar=self._save(grammar))

    def remove_grammar(self, request: pb.RemoveGrammarRequest) -> pb.RemoveGrammarResponse:
        self._store.hdel(GRAMMARS, self._get_grammar(request.name).name)
        self._finders.announce_and_wait()
        return pb.RemoveGrammarResponse()

    def find_events(self, request: pb.FindEventsRequest) -> pb.FindEventsResponse:
        if request.name and request.rules:
            raise InvalidInput("give either rules or the name of a grammar")
        rules = self._get_grammar(request.name).rules if request.name else request.rules
        if not (finders := [_finder(rules)] if rules else self._finders.current()):
            raise InvalidInput("no grammar is switched on; name one, or give rules")
        batch = self._analysed(*check_texts([request.text]))
        if self._find(batch, finders) and not batch.documents[0].events:
            raise InvalidInput("the grammar is too ambiguous for this text; bound its repeats")
        return pb.FindEventsResponse(events=batch.documents[0].events)

    def _analysed(self, text: str) -> Batch:
        batch, tagger = Batch.of([Document(text=text)]), self._tagger()
        batch[WORDS] = tagger.segmenter.words(batch.folded)
        batch[ENTITIES] = tagger.entities(batch.folded, batch[WORDS])
        return batch

    def _find(self, batch: Batch, finders: Sequence[EventFinder]) -> int:
        """Returns how many sentences were skipped."""
        if not finders:
            return 0
        sentences, pos_tagger = sentences_of(batch), self._tagger().parts_of_speech
        results = [finder.find(batch, sentences, pos_tagger) for finder in finders]
        # A stage may be given the same batch again.
        for document in batch.documents:
            del document.events[:]
        for found in results:
            for index, event in found.events:
                batch.documents[index].events.append(event)
        return sum(found.skipped for found in results)

    def _stored(self) -> dict[str, pb.EventGrammar]:
        grammars = map(pb.EventGrammar.FromString, self._store.hvals(GRAMMARS))
        return {grammar.name: grammar for grammar in grammars}

    def _grammars(self) -> dict[str, pb.EventGrammar]:
        return _shipped() | self._stored()

    def _get_grammar(self, name: str) -> pb.EventGrammar:
        if name not in (grammars := self._grammars()):
            raise NotFound(f"there is no grammar {name[:64]!r}, only {', '.join(sorted(grammars))}")
        return grammars[name]

    def _load_enabled(self) -> list[EventFinder]:
        finders = [_finder(one.rules) for _, one in sorted(self._stored().items()) if one.on]
        if finders:
            self._compile_kernels()
        return finders

    def _compile_kernels(self) -> None:
        """Called on first use, so that a server with no grammars never compiles the parser."""
        self._find(self._analysed("文流"), [_finder("Any -> WORD NOUN?")])

    def _save(self, grammar: pb.EventGrammar) -> pb.EventGrammar:
        self._compile_kernels()
        self._store.hset(GRAMMARS, grammar.name, grammar.SerializeToString())
        self._finders.announce_and_wait()
        return grammar
