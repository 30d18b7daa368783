"""What a briefing quotes of a document: its title, its link and its most telling sentence."""

import re
from collections.abc import Mapping
from datetime import tzinfo
from itertools import pairwise

from wenliu.core.urls import resolve_url
from wenliu.engine.query.passages import sentences
from wenliu.v1.briefing_pb2 import Quotation
from wenliu.v1.search_pb2 import Hit
from wenliu_services.insights.scope import time_of
from wenliu_services.insights.stories import title_of

MAX_TITLE, MAX_SENTENCE = 160, 400
# In bytes of UTF-8, which is fair to both languages.
MIN_SENTENCE_BYTES = 40
READ_CHARACTERS = 20_000
# News puts what matters first. A sentence's score is halved this many sentences in.
HALF_SCORE_POSITION = 3
# A text repeats another that has more than this share of its pairs of words or characters.
REPEATED_SHARE = 0.6
_TOKEN = re.compile(r"[\u3400-\u9fff]|[^\W\d\u3400-\u9fff]+")
# A line break inside an English sentence, as in plain-text wires and e-mail.
_WRAPPED = re.compile(r"(?<=[ -~])\n(?=[!-~])")
# Tables, headings and captions do not end as sentences do.
_WHOLE = re.compile(r"""[.!?。！？…][”’」』）)"']*$""")


def quotation_of(hit: Hit, zone: tzinfo) -> Quotation:
    document, title = hit.document, title_of(hit)
    url, (_, mark, fragment) = resolve_url(document.url), document.url.partition("#")
    return Quotation(
        id=hit.id,
        title=title if len(title) <= MAX_TITLE else f"{title[:MAX_TITLE]}…",
        # Some sites name a page by its fragment.
        url=url and url + mark + fragment.strip(),
        source=" ".join(document.source.split()),
        time=time_of(document, zone).isoformat(),
    )


def repeats(text: str, other: str) -> bool:
    """Figures are ignored, so a death toll repeats that of the day before."""
    own, others = ({*pairwise(_TOKEN.findall(one.lower()))} for one in (text, other))
    return len(own & others) > REPEATED_SHARE * len(own)


def telling_sentence(hit: Hit, text: str, keywords: Mapping[str, int]) -> str:
    """The early sentence with most of the keywords. One with the query's words comes first.

    `keywords` are in lower case, with their weights. Empty if no sentence adds to the title.
    """
    fields = {"title": hit.title, "text": text}
    asked = {fields[mark.field][mark.start : mark.end].lower() for mark in hit.highlights}
    text, title = _WRAPPED.sub(" ", text[:READ_CHARACTERS]), title_of(hit).lower()
    # If the title has a word of the query, the sentence need not show why the document matches.
    asked = set() if any(word in title for word in asked) else asked
    best, chosen = (False, 0.0), ""
    for position, (start, end) in enumerate(sentences(text, READ_CHARACTERS)):
        sentence = " ".join(text[start:end].split())
        folded = sentence.lower()
        fits = len(sentence.encode()) >= MIN_SENTENCE_BYTES and len(sentence) <= MAX_SENTENCE
        if not fits or not _WHOLE.search(sentence) or repeats(sentence, title):
            continue
        weight = 1 + sum(uses for word, uses in keywords.items() if word in folded)
        score = any(word in folded for word in asked), weight / (HALF_SCORE_POSITION + position)
        if score > best:
            best, chosen = score, sentence
    return chosen
