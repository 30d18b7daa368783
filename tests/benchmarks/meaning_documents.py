"""How often `like` finds a document's translation, and a hit's best passage holds the answer.

python -m tests.benchmarks.meaning_documents DATA_FOLDER
"""

import sys
from pathlib import Path

import numpy as np

from tests.benchmarks.indexing import fresh_engine, read_jsonl
from tests.benchmarks.meaning import judged

MATCHES = "MATCH_ANY", "MATCH_MEANING"
JOINED = 10  # paragraphs in a long document


def like_across_languages(data):
    """XQuAD's paragraphs in both languages, with four others of its article around each."""
    with fresh_engine() as engine:
        for language in "zh", "en":
            rows = read_jsonl(data / f"{language}_retrieval_xquad/corpus.jsonl.xz")
            own = {"language": language}
            engine.add(*({"id": language + row["id"], "text": row["text"]} | own for row in rows))
        for match in MATCHES:
            for one, other in ("zh", "en"), ("en", "zh"):
                hits = [engine.ids(like=one + row["id"], match=match, limit=5) for row in rows]
                twins = [other + row["id"] for row in rows]
                first, five = (
                    np.mean([twin in own[:k] for twin, own in zip(twins, hits, strict=True)])
                    for k in (1, 5)
                )
                print(f"like, {match}, {one} to {other}: first {first:.3f}, in five {five:.3f}")


def like_in_one_language(data):
    (path,) = (data / "en_stories_wikiref220").glob("*.jsonl.xz")
    rows = read_jsonl(path)
    stories = {row["id"]: row["label"] for row in rows}
    asked = [id for id, story in stories.items() if [*stories.values()].count(story) > 10]
    with fresh_engine() as engine:
        engine.add(*({key: row.get(key) for key in ("id", "title", "text")} for row in rows))
        for match in MATCHES:
            hits = ((id, hit) for id in asked for hit in engine.ids(like=id, match=match, limit=10))
            right = sum(stories[id] == stories[hit] for id, hit in hits)
            print(f"like, {match}, WikiRef220: precision at 10 {right / 10 / len(asked):.3f}")


def passages(data, language):
    """Whether most of the best passage is in the question's paragraph, of ten in its document."""
    rows, spans = read_jsonl(data / f"{language}_retrieval_xquad/corpus.jsonl.xz"), {}
    with fresh_engine() as engine:
        for first in range(0, len(rows), JOINED):
            text = ""
            for row in rows[first : first + JOINED]:
                spans[row["id"]] = str(first), len(text), len(text := text + row["text"] + "\n")
            engine.add({"id": str(first), "text": text, "language": language})
        length = {"zh": 150, "en": 500}[language]
        for asked in "zh", "en":
            for match in MATCHES[asked != language :]:
                right = []
                for question, (paragraph,) in judged(data / f"{asked}_retrieval_xquad"):
                    id, start, end = spans[paragraph]
                    options = {"filter": f"id:{id}", "passages": 1, "passage_length": length}
                    hits = engine.search(question, match=match, **options).hits
                    best = hits and hits[0].passages[0]
                    right.append(bool(best) and start <= (best.start + best.end) / 2 < end)
                print(f"passages, {match}, {asked} on {language}: {np.mean(right):.3f}")


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    like_across_languages(folder)
    like_in_one_language(folder)
    passages(folder, "zh")
    passages(folder, "en")
