import pytest

from wenliu.errors import InvalidInput
from wenliu.nlp.segmenter.corpora import read_corpus
from wenliu.nlp.segmenter.word_files import read_word_file

CONLLU = "# text = 他去北京\n" + "".join(
    f"{number}\t{word}\t_\t{tag}\t_\t_\t0\t_\t_\tSpaceAfter=No\n"
    for number, (word, tag) in enumerate([("他", "PRON"), ("去", "VERB"), ("北京", "PROPN")], 1)
)


@pytest.fixture
def saved(tmp_path):
    def save(text, encoding="utf-8"):
        (tmp_path / "file.txt").write_bytes(text.encode(encoding))
        return tmp_path / "file.txt"

    return save


@pytest.mark.parametrize(
    ("text", "tags"),
    [
        ("他  去\u3000北京 \r\n\r\n", ["", "", ""]),
        ("他/r 去/v [北京/ns]nt\n", ["r", "v", "ns"]),
        ("他\tPRON\n去\tVERB\n北京\tPROPN\n", ["PRON", "VERB", "PROPN"]),
        (CONLLU, ["PRON", "VERB", "PROPN"]),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_formats_of_words(saved, text, tags, encoding):
    [sentence] = read_corpus(saved(text, encoding))
    assert sentence.text == "他去北京"
    assert sentence.words == [(0, 1, tags[0]), (1, 2, tags[1]), (2, 4, tags[2])]


@pytest.mark.parametrize(
    "text",
    [
        "他 O\n去 O\n北 B-LOC\n京 I-LOC\n",
        "他\tO\n去\tO\n北\tB-LOC\n京\tE-LOC\n\n\n",
        "# sent_id = 1\n1\t他\tO\t-\n2\t去\tO\t-\n3\t北京\tB-LOC\tB-ORG\n",
        "-DOCSTART- -X- O O\n\n他 PN B-NP O\n去 VV B-VP O\n北京 NR B-NP I-LOC\n",
    ],
)
def test_formats_of_entities(saved, text):
    [sentence] = read_corpus(saved(text))
    assert (sentence.text, sentence.entities) == ("他去北京", [(2, 4, "LOC")])


def test_latin_words_keep_a_space_between_them(saved):
    assert read_corpus(saved("用 Blue Harbor 基金\nI see .\n"))[0].text == "用Blue Harbor基金"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("他/r 去/v\n北京/ns 了\n", "file.txt:2: '了' is not word/tag"),
        ("他 O\n去 O\n北\n京 I-LOC\n", "file.txt:3: expected a token and a tag"),
        (CONLLU + "4\t了\n", "file.txt:5: expected ten columns"),
        ("\n \n", "holds no sentences"),
    ],
)
def test_a_damaged_corpus_is_reported_by_line(saved, text, message):
    with pytest.raises(InvalidInput, match=message):
        read_corpus(saved(text))


@pytest.mark.parametrize(
    ("line", "word", "tag"),
    [
        ("青禾", "青禾", ""),
        ("青禾 3", "青禾", ""),
        ("青禾 3 nt", "青禾", "ORG"),
        (" 青禾\u3000nz ", "青禾", "PROPN"),
        ("青禾,3,PER", "青禾", "PER"),
        ("青禾\t 1200\tn", "青禾", "NOUN"),
        ("Blue Harbor基金 10 ORG", "Blue Harbor基金", "ORG"),
        ("iPhone X", "iPhone X", ""),
        ("iPhone 15 Pro", "iPhone 15 Pro", ""),
        ("iPhone 15\t", "iPhone 15", ""),
        ("*ST青禾", "*ST青禾", ""),
        ("C++ 3 nz", "C++", "PROPN"),
    ],
)
def test_a_dictionarys_lines(saved, line, word, tag):
    assert read_word_file(saved(f"word,freq,tag\r\n\r\n{line}\r\n")) == ([(word, tag)], [])


def test_what_a_dictionary_loses_is_reported(saved):
    words, notes = read_word_file(saved("青禾 3 brand\n中将 0\n"))
    assert words == [("青禾", "")]
    assert ":1: took 青禾 without its unknown tag brand" in notes[0]
    assert ":2: left out 中将" in notes[1]
