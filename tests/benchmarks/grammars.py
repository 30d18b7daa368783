"""The parser beside NLTK's, and events: python -m tests.benchmarks.grammars DATA_FOLDER"""

import math
import sys
import time
from pathlib import Path

import nltk

from recipes.genres import documents_of, read_set
from tests.benchmarks.labelling import cut, private_context
from wenliu.core.batch import Batch
from wenliu.core.columns import ENTITIES, WORDS
from wenliu.core.models.files import load_shipped
from wenliu.nlp.tagger.tagger import Tagger
from wenliu.v1 import events_pb2 as pb
from wenliu.v1.document_pb2 import Document
from wenliu_services.tagger.events import Events
from wenliu_services.tagger.grammar.pcfg import MAX_WORDS, Pcfg, learn_pcfg
from wenliu_services.tagger.grammar.trees import read_trees, score_brackets

WORST = {
    "left-recursive": "A -> A WORD | WORD",
    "ambiguous": "A -> A A | A A A A | A+ A+ | WORD",
    "ambiguous, never complete": "E -> A WORD[shape=number]\nA -> A A | A A A A | WORD",
}


def timed(work):
    start = time.process_time()
    return work(), time.process_time() - start


def brackets(dev):
    parser, dev = Pcfg(load_shipped("parser")), [t for t in dev if len(t.leaves()) <= MAX_WORDS]
    parser.parse(["warm"])
    runs = [timed(lambda t=t: parser.parse([leaf.word for leaf in t.leaves()]).tree) for t in dev]
    scores = score_brackets(zip(dev, (tree for tree, _ in runs), strict=True))
    times, longest = [seconds for _, seconds in runs], max(len(t.leaves()) for t in dev)
    print(f"GUM dev, {len(dev)} sentences from their words: F1 {scores.f1:.3f}", end="")
    print(f" (P {scores.precision:.3f}, R {scores.recall:.3f}),", end="")
    print(f" {1000 * sum(times) / len(dev):.0f} ms each, {max(times):.1f} s for {longest} words")


def against_nltk(train, dev):
    def over_tags(tree):
        return tree.label if tree.word else nltk.Tree(tree.label, map(over_tags, tree.children))

    rules = [rule for tree in train for rule in over_tags(tree).productions()]
    peer = nltk.ViterbiParser(nltk.induce_pcfg(nltk.Nonterminal("ROOT"), rules), max_time=None)
    ours = Pcfg(learn_pcfg(train, history=MAX_WORDS, parents=False))
    sentences = [[leaf.label for leaf in t.leaves()] for t in dev if 6 <= len(t.leaves()) <= 12][
        :12
    ]
    mine, own = timed(lambda: [ours.parse(tags, tags).log_probability for tags in sentences])
    theirs, other = timed(lambda: [math.log(peer.parse_one(tags).prob()) for tags in sentences])
    same = sum(map(math.isclose, mine, theirs))
    print(
        f"the same probability as NLTK's Viterbi parser for {same} of {len(mine)} sentences", end=""
    )
    print(f" of 6 to 12 tags, {other / own:,.0f} times as fast")


def stream(events, tagger, documents):
    """The events, and CPU seconds a document."""
    seconds, found = 0.0, []
    for writes in cut(documents):
        batch = Batch(writes)
        batch[WORDS] = tagger.segmenter.words(batch.folded)
        batch[ENTITIES] = tagger.entities(batch.folded, batch[WORDS])
        seconds += timed(lambda batch=batch: events.add_events(batch))[1]
        found += (event for document in batch.documents for event in document.events)
    return found, seconds / len(documents)


def time_events(store, sets):
    tagger = Tagger()
    events = Events(store, lambda: tagger)
    print(f"no grammar on: {1e6 * stream(events, tagger, sets['THUCNews'])[1]:.2f} µs an article")
    for name in ("quotations", "appointments", "acquisitions"):
        events.switch_grammar(pb.SwitchGrammarRequest(name=name, on=True))
        for title, documents in sets.items():
            found, seconds = stream(events, tagger, documents)
            print(f"{name}, {title}: {len(found):,} events, {1e6 * seconds:.0f} µs an article")
            for event in found[:: len(found) // 8 + 1] if "--examples" in sys.argv else ():
                print("   ", event.text[:90], {k: v[:25] for k, v in event.roles.items()})
        events.remove_grammar(pb.RemoveGrammarRequest(name=name))
    prose = "".join(document.text for document in sets["THUCNews"])[:1_300_000]
    bare = "".join(filter(str.isalpha, prose))
    for name, rules in WORST.items():
        events.put_grammar(pb.PutGrammarRequest(name="worst", rules=rules))
        worst = [stream(events, tagger, [Document(text=text)])[1] for text in (prose, bare)]
        print(f"{name}, a 4 MB document: {worst[0]:.2f} s; with no punctuation {worst[1]:.2f} s")


def main(data):
    train, dev = (list(read_trees(data / f"trees_gum/{name}.ptb.xz")) for name in ("train", "dev"))
    brackets(dev)
    against_nltk(train, dev)
    sets = {
        "THUCNews": documents_of(read_set(data, "zh_news_thucnews", "dev"))[:3000],
        "Reuters": documents_of(read_set(data, "en_stream_reuters", "all"))[:3000],
    }
    with private_context() as context:
        time_events(context.store, sets)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
