"""Duplicate groups beside rensa: python -m tests.benchmarks.duplicates DATA_FOLDER"""

import random
import re
import sys
import unicodedata
from collections import Counter, defaultdict
from pathlib import Path

import opencc
import rensa

from recipes.genres import documents_of, read_set, read_text
from tests.benchmarks.labelling import awkward_inputs, cut, print_race, private_context, time_stage
from wenliu.v1.document_pb2 import Document
from wenliu_services.dedup.service import build


def characters(text, size):
    bare = re.sub(r"\W+", "", text)
    return [bare[at : at + size] for at in range(len(bare) - size + 1)]


def words(text, size):
    found = re.findall(r"\w+", text.lower())
    return list(map(" ".join, zip(*(found[at:] for at in range(size)), strict=False)))


def conflict(*texts):
    one, other = (
        set(re.findall(r"\d+(?:[.,]\d+)*", unicodedata.normalize("NFKC", text))) for text in texts
    )
    return bool(one - other and other - one)


def minhash_peer(shingle, size):
    def judge(texts):
        index = rensa.RMinHashLSH(threshold=0.8, num_perm=128, num_bands=16)
        for number, text in enumerate(texts):
            sketch = rensa.RMinHash(num_perm=128, seed=1)
            sketch.update(shingle(text, size))
            index.query(sketch)
            index.insert(number, sketch)

    return {"rensa": judge}


def run(context, parts):
    context.store.flushall()
    times = time_stage(build(context).stage, context.store, parts)
    return times, {w.document.id: w.document.duplicate_group for part in parts for w in part}


def score(pairs, documents, groups, title_terms):
    order = {document.id: at for at, document in enumerate(documents)}
    found, merged = defaultdict(bool), []
    for line in pairs.splitlines():
        *ids, jaccard = line.split("\t")
        first, later = (documents[at] for at in sorted(map(order.get, ids)))
        together = groups[first.id] == groups[later.id]
        one, other = set(title_terms(first.title)), set(title_terms(later.title))
        related = len(one & other) >= 0.3 * max(1, len(one | other))
        if conflict(first.title, later.title):
            merged.append(together)
        elif float(jaccard) >= 0.8 and related and not conflict(first.text, later.text):
            found[later.id] |= together
    print(
        f"  {sum(found.values())} of {len(found)} copies grouped; {sum(merged)} of {len(merged)}",
        f"conflicting pairs; largest group {max(Counter(groups.values()).values())}",
    )


def reprints(context, articles):
    chance, traditional = random.Random(0), opencc.OpenCC("s2t").convert

    def glossed(text):
        return re.sub("[一-鿿]", lambda han: han[0] + "（pīn yīn）" * (chance.random() < 0.1), text)

    edits = {
        "Traditional script": lambda d: (traditional(d.title), traditional(d.text)),
        "another headline": lambda d: ("好消息！大家都在看", d.text),
        "the last 30% cut": lambda d: (d.title, d.text[: len(d.text) * 7 // 10]),
        "credit lines": lambda d: (d.title, f"来源：青禾日报。{d.text}（责任编辑：某某）"),
        "bracketed pinyin": lambda d: (d.title, glossed(d.text)),
    }
    for name, edit in edits.items():
        edited = zip(articles, map(edit, articles), strict=True)
        copies = [Document(id=f"re-{d.id}", title=title, text=text) for d, (title, text) in edited]
        _, groups = run(context, cut([*articles, *copies]))
        caught = sum(groups[d.id] == groups[f"re-{d.id}"] for d in articles)
        print(f"reprints with {name}: {caught / len(articles):.1%} caught")


def main(data, context):
    chinese = [
        d for s in ("train", "dev") for d in documents_of(read_set(data, "zh_news_thucnews", s))
    ]
    english = documents_of(read_set(data, "en_stream_reuters", "all"))
    for name, documents, shingle, size, title_size in (
        ("zh_news_thucnews", chinese, characters, 5, 2),
        ("en_stream_reuters", english, words, 3, 1),
    ):
        times, groups = run(context, cut(documents))
        print_race(name, times, minhash_peer(shingle, size), documents[::5])
        pairs = read_text(data / name / "neardup_pairs.tsv.xz")
        score(pairs, documents, groups, lambda title, s=shingle, n=title_size: s(title, n))
        used = sum(context.store.memory_usage(key, samples=0) for key in context.store.scan_iter())
        print(f"  {used / len(documents):.0f} bytes a document in Redis")
    reprints(context, [document for document in chinese[-1500:] if len(document.text) >= 100])
    for name, parts in awkward_inputs(chinese[-10_000:]):
        print(f"{name}: {run(context, parts)[0][1]:,.1f} µs a document in the stage")


if __name__ == "__main__":
    with private_context() as private:
        main(Path(sys.argv[1]), private)
