"""Names in recent Chinese text and in the public sets, beside spaCy.

python -m tests.benchmarks.names DATA_FOLDER [A_PYTHON_THAT_HAS_SPACY]

Scores are by exact span and type. In the recent text, names of one character are not scored, as a
document's `entities` leaves them out.
"""

import json
import subprocess
import sys
from pathlib import Path

from recipes.names.chinese import labelled
from recipes.names.listed import FILES, listed
from recipes.names.texts import chinese_genres
from wenliu import Tagger
from wenliu.core.columns import ENTITY_TYPES
from wenliu.nlp.segmenter.corpora import read_corpus
from wenliu.nlp.segmenter.scoring import score_spans

SPACY = """
import json, sys, spacy
TYPES = {"PERSON": "PER", "GPE": "LOC", "LOC": "LOC", "FAC": "LOC", "ORG": "ORG"}
documents = spacy.load(sys.argv[1], enable=["ner"]).pipe(json.load(sys.stdin))
json.dump([[(e.start_char, e.end_char, TYPES[e.label_]) for e in document.ents if e.label_ in TYPES]
           for document in documents], sys.stdout)
"""
PUBLIC = {
    "ner_peoples_daily/dev.bio.xz": "zh_core_web_md",
    "uner_zh_gsdsimp/dev.iob2.xz": "zh_core_web_md",
    "uner_en_ewt/dev.iob2.xz": "en_core_web_lg",
}


def wenliu(texts, model):
    return [[entity[1:] for entity in tagged.entities] for tagged in Tagger().tag_batch(texts)]


def spacy(texts, model):
    command = [sys.argv[2], "-c", SPACY, model]
    output = subprocess.check_output(command, input=json.dumps(texts), text=True)
    return [list(map(tuple, names)) for names in json.loads(output)]


def report(title, sentences, found, wanted):
    def kept(lists):
        pairs = zip(sentences, lists, strict=True)
        return [[(a, b, t) for a, b, t in names if wanted(s.text[a:b], t)] for s, names in pairs]

    print(f"  {title}: {score_spans(kept(found), kept(s.entities for s in sentences))}")


def main(data):
    genres = labelled(chinese_genres(data, held_out=True), "held_out")
    recent = [sentence for sentences in genres.values() for sentence in sentences]
    known = {name for file in FILES for name in listed(file)}
    for tagger in (wenliu, spacy)[: len(sys.argv) - 1]:
        print(tagger.__name__)
        found = tagger([sentence.text for sentence in recent], "zh_core_web_md")
        report(f"{len(recent)} recent sentences", recent, found, lambda name, _: len(name) > 1)
        for kind in ENTITY_TYPES:
            for title, fits in (
                ("", lambda name: len(name) > 1),
                (", listed", known.__contains__),
                (", not listed", lambda name: len(name) > 1 and name not in known),
            ):
                report(kind + title, recent, found, lambda n, t, k=kind, f=fits: t == k and f(n))
        rest = iter(found)
        for genre, sentences in filter(lambda item: item[1], genres.items()):
            report(genre, sentences, [next(rest) for _ in sentences], lambda n, _: len(n) > 1)
        for file, model in PUBLIC.items():
            sentences = read_corpus(data / file)
            report(file, sentences, tagger([s.text for s in sentences], model), lambda *_: True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
