"""Other names for a name: from the dictionary, from brackets in the documents, and from pinyin."""

import re
from collections import Counter
from collections.abc import Callable, Iterator

from wenliu.core.text.folding import fold_text
from wenliu.engine.index.vectors import phrase_hashes
from wenliu.engine.meaning.translations import translations
from wenliu.engine.query.field_syntax import QUOTES
from wenliu.errors import InvalidInput
from wenliu.nlp.segmenter.segmenter import Segmenter
from wenliu.nlp.spelling.pinyin import pinyin
from wenliu.v1 import search_pb2 as pb
from wenliu.v1.document_pb2 import Document

MAX_NAME_LENGTH, MAX_ALIASES = 100, 12
# Brackets are looked for in this many of the documents that have the name.
READ_DOCUMENTS = 100
# The weight that a translation needs, and a translation of that back into the name's language.
FORTH, BACK = 0.25, 0.25

_QUOTES = re.compile(f"[{QUOTES}「」『』《》]")
_LATIN_NAME = r"[A-Z][\w&.'-]*(?: [A-Z][\w&.'-]*){0,4}"
_INTRODUCTION = r"(?:(?:以下)?(?:简称|下称|又称)为?[:：]?)"
_HAN_NAME = r"[\u3400-\u9fff·]{2,10}"


def propose_aliases(
    request: pb.ProposeAliasesRequest, search: Callable[[pb.SearchRequest], pb.SearchResponse]
) -> list[pb.Alias]:
    name = _QUOTES.sub("", request.name).strip()
    if not any(map(str.isalnum, name)) or len(name) > MAX_NAME_LENGTH:
        raise InvalidInput(f"give a name of at most {MAX_NAME_LENGTH} characters")

    def find(*names: str, limit: int = 0) -> pb.SearchResponse:
        query = " ".join(f'"{_QUOTES.sub("", one)}"' for one in names)
        own = pb.SearchRequest(query=query, limit=limit, with_text=True)
        own.collection = request.collection
        return search(own)

    documents = [hit.document for hit in find(name, limit=READ_DOCUMENTS).hits]
    bracketed = Counter(alias for document in documents for alias in _bracketed(name, document))
    sources = {
        "dictionary": _translated(name),
        "documents": [alias for alias, _ in bracketed.most_common(MAX_ALIASES)],
        "pinyin": _spelled(name),
    }
    aliases, seen = [], set(phrase_hashes([name]).tolist())
    for source, texts in sources.items():
        for text, hashed in zip(texts, phrase_hashes(texts).tolist(), strict=True):
            if hashed not in seen and ((count := find(text).total) or source == "dictionary"):
                seen.add(hashed)
                both = count and find(text, name).total
                aliases.append(pb.Alias(text=text, source=source, documents=count, with_name=both))
    return sorted(aliases, key=lambda alias: -alias.documents)[:MAX_ALIASES]


def _translated(name: str) -> list[str]:
    def across(text: str, least: float) -> list[str]:
        found = translations().of(int(phrase_hashes([text])[0]), text.lower())
        return [t for t, weight in found if weight >= least and t.isascii() != text.isascii()]

    def whole(texts: list[str]) -> list[str]:
        """Without those that are only a part of another, as United is of United States."""
        words = {word for text in texts if " " in text for word in text.lower().split()}
        return [text for text in texts if len(text) > 1 and text.lower() not in words]

    # A translation must lead back to the name, or it is of another sense or only related.
    own = phrase_hashes([name])[0]
    forth = [text for text in across(name, FORTH) if own in phrase_hashes(across(text, BACK))]
    back = [other for text in forth[:1] for other in across(text, BACK)]
    return whole(forth + back)


def _bracketed(name: str, document: Document) -> Iterator[str]:
    """As in 英伟达（NVIDIA） or 宁德时代（以下简称“宁王”）, with the name on either side."""
    text, own = _QUOTES.sub("", f"{document.title}\n{document.text}"), f"(?i:{re.escape(name)})"
    other = _HAN_NAME if name.isascii() else _LATIN_NAME
    inside = rf"{_INTRODUCTION}([^\s()（），,]{{2,20}})|({other}|[A-Z]{{2,6}})"
    for found in re.finditer(rf"{own} ?[(（](?:{inside})[)），,]", text):
        yield found[1] or found[2]
    for found in re.finditer(rf"[(（]{_INTRODUCTION}?{own}[)），,]", text):
        before = text[max(found.start() - 60, 0) : found.start()].rstrip(" ")
        if latin := re.search(rf"{_LATIN_NAME}$", before, re.ASCII):
            yield latin[0]
        elif han := re.search(rf"{_HAN_NAME}$", before):
            # Nothing marks where a Chinese name begins.
            names = [entity.text for entity in document.entities if before.endswith(entity.text)]
            yield max(names, key=len) if names else Segmenter().cut(han[0], compounds=True)[-1]


def _spelled(name: str) -> list[str]:
    """As one word, and as a surname and a given name."""
    folded = fold_text(name)
    if name.isascii() or not 2 <= len(folded) <= 4 or not pinyin(folded):
        return []
    return [pinyin(folded).title(), f"{pinyin(folded[0])} {pinyin(folded[1:])}".title()]
