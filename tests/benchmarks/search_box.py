"""Search as you type, in process: the CPU time of each keystroke, and how often it finds the title.

python -m tests.benchmarks.search_box DATA_FOLDER [DOCUMENTS] [SEED]

The index has the two book catalogues. Past their 30,000 books it is filled with made-up ones, each
the start of one title and the end of another, with a headline or an abstract as its text.
"""

import lzma
import random
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import contextmanager
from itertools import count, islice
from pathlib import Path

import numpy as np
import orjson

from tests.search.engine import Engine, search
from tests.support.redis_servers import RedisServer
from wenliu.core.text.folding import fold_text
from wenliu.engine.expansion.warmup import warm_expansion
from wenliu.engine.query.warmup import warm_search
from wenliu.nlp.spelling.pinyin import pinyin
from wenliu.runtime.host import open_context
from wenliu.runtime.settings import Settings
from wenliu.runtime.stream.embedded import Embedded

TITLES, LONGEST = 150, 24


def read(data, name):
    paths = sorted((data / name).glob("*.jsonl.xz"))
    return [orjson.loads(line) for path in paths for line in lzma.open(path)]


def documents(data, books):
    yield from ({"id": b["id"], "title": b["title"]} for own in books.values() for b in own)
    chance = random.Random(0)
    names = {"zh": "zh_headlines_toutiao", "en": "en_news_ag"}
    texts = {key: [r.get("text") or r["title"] for r in read(data, n)] for key, n in names.items()}
    for number in count():
        language = "zh" if number % 2 else "en"
        gap = " " * (language == "en")
        first, last = (chance.choice(books[language])["title"] for _ in range(2))
        first, last = (title.split() if gap else list(title) for title in (first, last))
        title = gap.join(first[: len(first) // 2 + 1] + last[len(last) // 2 :])
        yield {"id": f"made-{number}", "title": title, "text": chance.choice(texts[language])}


def typings(books, chance):
    """The kind of typing, the text typed, and the title that was meant."""
    sounds = defaultdict(set)
    for book in books["zh"]:
        for char in book["title"]:
            sounds[pinyin(char)].add(char)
    chinese = [b["title"] for b in books["zh"] if 2 < len(b["title"]) < 9 and pinyin(b["title"])]
    for title in chance.sample(chinese, TITLES):
        yield "Chinese", title, title
        yield "pinyin", pinyin(fold_text(title)), title
        at = chance.randrange(len(title))
        if others := sorted(sounds[pinyin(title[at])] - {title[at]}):
            yield "a homophone", title[:at] + chance.choice(others) + title[at + 1 :], title
    for book in chance.sample(books["en"], TITLES):
        title = book["title"].split(" (")[0].split(":")[0]
        words = "".join(c for c in title.lower() if c.isalnum() or c in " '-")[:LONGEST].split()
        yield "English", " ".join(words), title
        if long := [n for n, word in enumerate(words) if len(word) > 4]:
            word = words[n := chance.choice(long)]
            at, letter = chance.randrange(1, len(word) - 1), chance.choice("aeioulnrst")
            middle = chance.choice([word[at + 1], letter + word[at + 1], word[at + 1] + word[at]])
            words[n] = word[:at] + middle + word[at + 2 :]
            yield "a typo", " ".join(words), title


@contextmanager
def filled(data, books, size):
    with tempfile.TemporaryDirectory() as folder:
        redis = RedisServer(Path(folder))
        try:
            context, _ = open_context(Settings(redis_url=redis.url), Embedded)
            engine, source = Engine(context), islice(documents(data, books), size)
            while some := list(islice(source, 10_000)):
                engine.add(*some)
                engine.merge(resting=False)
            engine.merge()
            engine.follower.refresh()
            warm_search()
            warm_expansion()
            yield engine
        finally:
            redis.kill()


def main(data, size, seed):
    books = {language: read(data, f"{language}_catalogue_books") for language in ("zh", "en")}
    with filled(data, books, size) as engine:
        took, found = defaultdict(list), defaultdict(list)
        for kind, text, title in typings(books, random.Random(seed)):
            for end in range(1, len(text) + 1):
                start = time.thread_time()
                response = search(engine.index, query=text[:end], prefix=True, fuzzy=True)
                took[kind].append(1000 * (time.thread_time() - start))
            found[kind].append(any(title.lower() in hit.title.lower() for hit in response.hits))
    took["all"], found["all"] = ([*np.concatenate([*own.values()])] for own in (took, found))
    for kind, times in took.items():
        median, slow = np.percentile(times, [50, 99])
        print(
            f"{kind}: {len(times):,} keystrokes, median {median:.1f} ms, 99th {slow:.1f} ms; "
            f"{np.mean(found[kind]):.0%} of {len(found[kind])} titles on the first page"
        )


if __name__ == "__main__":
    numbers = [*map(int, sys.argv[2:])]
    main(Path(sys.argv[1]), *numbers, *(500_000, 1)[len(numbers) :])
