import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wenliu.core.batch import Batch
from wenliu.core.columns import ENTITIES, WORDS
from wenliu.errors import InvalidInput, NotFound
from wenliu.nlp.segmenter.segmenter import Segmenter
from wenliu.nlp.tagger.tagger import Tagger
from wenliu.v1 import events_pb2 as pb
from wenliu.v1.document_pb2 import Document
from wenliu_services.tagger.events import Events
from wenliu_services.tagger.grammar import matching
from wenliu_services.tagger.grammar.compiler import Grammar

DEAL = 'Deal -> buyer:ORG Adv* "收购" target:ORG'
# So that these tests are of the grammars, whatever the tagger makes of a name.
NAMES = {
    **dict.fromkeys(["青禾乳业", "云岭食品", "Acme", "Globex"], "ORG"),
    **dict.fromkeys(["林小满", "周远山", "Ada Moreno"], "PER"),
    **{"已经": "ADV", "正式": "ADV", "传闻": "NOUN"},
}


@pytest.fixture(scope="module")
def tagger():
    return Tagger(NAMES)


@pytest.fixture
def events(store, tagger):
    return Events(store, lambda: tagger)


def found(events, text, rules="", name=""):
    answer = events.find_events(pb.FindEventsRequest(text=text, rules=rules, name=name))
    return [(event.type, event.text, dict(event.roles)) for event in answer.events]


def texts(events, text, rules):
    return [text for _, text, _ in found(events, text, rules)]


def streamed(events, tagger, *documents):
    batch = Batch.of(documents)
    batch[WORDS] = Segmenter(NAMES).words(batch.folded)
    batch[ENTITIES] = tagger.entities(batch.folded, batch[WORDS])
    for _ in range(2):
        events.add_events(batch)
    return [[event.text for event in document.events] for document in batch.documents]


def test_a_rule_over_names_tags_and_words(events):
    assert found(events, "据悉，青禾乳业已经正式收购云岭食品。", DEAL) == [
        ("Deal", "青禾乳业已经正式收购云岭食品", {"buyer": "青禾乳业", "target": "云岭食品"})
    ]
    assert not found(events, "青禾乳业传闻收购云岭食品。", DEAL)
    assert not found(events, "", DEAL)


def test_matching_is_folded_and_the_text_comes_back_as_stored(events):
    assert texts(events, "😀ﬁ 青禾乳業收購雲嶺食品", DEAL) == ["青禾乳業收購雲嶺食品"]
    rules = 'A -> ORG "took over" ORG'
    assert texts(events, "Ａcme TOOK\nover Globex", rules) == ["Ａcme TOOK over Globex"]


def test_a_match_stays_within_its_sentence(events):
    rules = "A -> 'alpha' WORD* 'omega'"
    for gap in ("。", "! ", " ended. Then ", "\n\n", "\n    "):
        assert not found(events, f"alpha{gap}omega", rules), gap
    for gap in ("\n", " Corp. And ", " “好。” ", " 3.5 "):
        assert found(events, f"alpha{gap}omega", rules), gap


def test_the_heaviest_match_wins_and_then_the_longest(events):
    text = "go a stop b stop go stop"
    assert texts(events, text, "A -> 'go' WORD* 'stop'") == [text]
    assert texts(events, text, "A -> 'go' B* 'stop'\nB -> WORD [0.9]") == ["go a stop", "go stop"]


def test_roles_come_up_from_inner_rules_and_cover_repeats(events):
    rules = (
        "Sale -> 'sold' what:WORD[shape=lower, text!='for']+ 'for' P\nP -> sum:WORD[shape=number]"
    )
    ((_, _, roles),) = found(events, "They sold red hats for 30 each", rules)
    assert roles == {"what": "red hats", "sum": "30"}


def test_only_sentences_that_could_match_are_parsed(events, monkeypatch):
    parsed, parse = [], matching.parse
    monkeypatch.setattr(matching, "parse", lambda *a, **k: parsed.append(1) or parse(*a, **k))
    text = "青禾乳业发布新品。收购已经完成。天气很好。青禾乳业收购云岭食品。"
    assert len(found(events, text, DEAL)) == len(parsed) == 1


def test_a_grammar_that_is_too_ambiguous_is_cut_short(events):
    with pytest.raises(InvalidInput, match="too ambiguous"):
        found(events, "word " * 10_000, "A -> A A | A A A A | A+ A+ | WORD")


def test_grammars_are_stored_switched_and_followed(events, store, tagger):
    news = Document(title="青禾乳业收购云岭食品", text="云岭食品收购青禾乳业。" * 150)
    assert streamed(events, tagger, news) == [[]]
    stored = events.put_grammar(pb.PutGrammarRequest(name="deals", rules=DEAL)).grammar
    assert (stored.on, stored.types) == (True, ["Deal"])
    replica = Events(store, lambda: tagger)
    empty, full = streamed(replica, tagger, Document(), news)
    assert (empty, full[0], len(full)) == ([], news.title, matching.MAX_EVENTS)
    assert streamed(replica, tagger) == []
    events.switch_grammar(pb.SwitchGrammarRequest(name="deals", on=False))
    assert streamed(replica, tagger, Document(title=news.title)) == [[]]
    events.remove_grammar(pb.RemoveGrammarRequest(name="deals"))
    listed = events.list_grammars(pb.ListGrammarsRequest()).grammars
    assert [(one.name, one.on, *one.types) for one in listed] == [
        ("acquisitions", False, "Acquisition"),
        ("appointments", False, "Appointment"),
        ("quotations", False, "Quotation"),
    ]
    with pytest.raises(NotFound):
        events.switch_grammar(pb.SwitchGrammarRequest(name="deals", on=True))


@pytest.mark.parametrize(
    ("name", "text", "roles"),
    [
        ("quotations", "林小满昨天表示：“不涨价。请放心。”", ["不涨价。请放心。", "林小满"]),
        ("quotations", "“我们会赢。”主教练周远山说。", ["我们会赢。", "周远山"]),
        ("quotations", '"We will win," said Ada Moreno.', ["We will win,", "Ada Moreno"]),
        ("appointments", "董事会任命林小满为总经理。", ["林小满", "总经理"]),
        ("appointments", "周远山将出任青禾乳业董事长。", ["周远山", "青禾乳业董事长"]),
        ("appointments", "Ada Moreno was named vice president.", ["Ada Moreno", "vice president"]),
        ("acquisitions", "青禾乳业拟以3亿元收购云岭食品。", ["青禾乳业", "3亿元", "云岭食品"]),
        ("acquisitions", "云岭食品已被青禾乳业收购。", ["青禾乳业", "云岭食品"]),
        ("acquisitions", "Acme said it has agreed to acquire Globex.", ["Acme", "Globex"]),
        ("acquisitions", "Globex was bought by Acme.", ["Acme", "Globex"]),
    ],
)
def test_shipped_grammars(events, name, text, roles):
    ((_, _, filled),) = found(events, text, name=name)
    assert [filled[role] for role in sorted(filled)] == roles


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ("", "expected a rule"),
        ("A -> 'x'\nB -> 收购", "line 2 .* needs quotes"),
        ("A -> 'x", "cannot read"),
        ("A -> ('x'", "closing bracket"),
        ("A -> 'x' |", "expected a name"),
        ("A -> 'x' [2]", "at most 1"),
        ("A -> 'x'?", "could match nothing"),
        ("A -> ' '", "1 to 100"),
        ("A -> 'x'{3,2}", "count upwards"),
        ("A -> WORD[pos=thing]", "pos is one of"),
        ("A -> B[n=pl]\nB[n=sg] -> 'x'", "no rule has the feature n=pl"),
        ("A -> B[n=?n]\nB -> 'x'", "no rule gives a value"),
        ("A -> " + "(" * 99, "nest"),
        ("A -> " + "(" * 9 + "'x'" + "){30}" * 9, "20,000 parts"),
        ("#" * 100_001, "100,000 characters"),
    ],
    ids=lambda value: value[:30],
)
def test_mistakes_are_named(rules, message):
    with pytest.raises(InvalidInput, match=message):
        Grammar(rules)


PIECES = r"""
A B ORG Noun WORD -> | ( ) * + ? {2} {0,3} 'x' "y" r: [0.5] [ ] , = ' # \\ A-> B[n=b]->
A[n=?v] B[n=a] B[n!=a|b] WORD[text!='x'] WORD[text='?']
"""


@settings(max_examples=500, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from(PIECES.split()), max_size=10), st.sampled_from(["", " ", "\n"]))
def test_any_text_is_a_grammar_or_a_clear_mistake(pieces, space):
    try:
        finder = matching.EventFinder("A -> " + space.join(pieces))
    except InvalidInput as error:
        assert "line" in str(error)
    else:
        assert "A" in finder.grammar.names.values()
