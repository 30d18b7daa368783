"""Name substitution: real sentences with other names, most of which no list has."""

import random
import re
from collections.abc import Iterable
from pathlib import Path

from recipes.gazetteer import DEFINITIONS, LOC, ORG, OTHER, PER, quoted_firms
from recipes.lexicon import cedict_entries, folded_lines
from recipes.names.listed import FILES, has_surname, is_chinese, listed, parts, stem_of
from recipes.names.texts import records
from wenliu.nlp.segmenter.corpora import Sentence, Span


class Substitutes:
    def __init__(self, data: Path, rng: random.Random) -> None:
        self._rng = rng
        books = records(data, "zh_catalogue_books/all")
        authors = {author for book in books for author in book["authors"]}
        self._given = sorted(name[1:] for name in authors if has_surname(name) and is_chinese(name))
        rows = [line.split() for line in folded_lines(data / "dict_jieba/dict.txt.xz")]
        self._foreign = [word for word, _, tag in rows if tag == "nrt" and 2 < len(word) < 5]
        self._far_places = [
            word
            for word, is_name, definition in cedict_entries(data)
            if is_name and len(word) > 2 and re.search(DEFINITIONS[LOC], definition)
            if not re.search(
                f"{DEFINITIONS[PER]}|{DEFINITIONS[ORG]}|{DEFINITIONS[OTHER]}", definition
            )
        ]
        self._divisions = [
            line.split('"')[1]
            for level in ("cities", "areas")
            for line in folded_lines(data / f"admin_divisions/{level}.csv.xz")[1:]
        ]
        places = self._sure_of("places")
        self._countries = places[places.index("美国") : places.index("苏联")]
        self._quoted = quoted_firms(data)
        self._sure = {file: self._sure_of(file) for file in FILES}

    @staticmethod
    def _sure_of(file: str) -> list[str]:
        return [name for name, sure in listed(file).items() if sure and " " not in name]

    def replaced(self, sentences: Iterable[Sentence]) -> list[Sentence]:
        """Those that have a name to replace."""
        copies = ((sentence, self._replaced(sentence)) for sentence in sentences)
        return [copy for sentence, copy in copies if copy.text != sentence.text]

    def _replaced(self, sentence: Sentence) -> Sentence:
        text, at, names = "", 0, []
        for start, end, label in sorted(sentence.entities or ()):
            text += sentence.text[at:start]
            name = self._like(sentence.text[start:end], label)
            names.append(Span(len(text), len(text) + len(name), label))
            text, at = text + name, end
        return Sentence(text + sentence.text[at:], [], names)

    def _like(self, name: str, label: str) -> str:
        if len(name) == 1:
            return name
        if label == "PER":
            return self._person()
        if label == "LOC":
            return self._place() if self._rng.random() < 0.5 else name
        if name in listed("firms") or stem_of(name) != name or name in self._quoted:
            return self._firm()
        return self._body() if self._rng.random() < 0.6 else name

    def _part(self, *kinds: str) -> str:
        return "".join(self._rng.choice(parts()[kind]) for kind in kinds)

    def _one_of(self, *weighted: tuple[int, str]) -> str:
        weights, names = zip(*weighted, strict=True)
        return str(self._rng.choices(names, weights)[0])

    def _person(self) -> str:
        part, choice = self._part, self._rng.choice
        spliced = choice(self._foreign)[:2] + choice(self._foreign)[-self._rng.randint(1, 2) :]
        return self._one_of(
            (20, part("surname", "given", "given")),
            (18, part("surname") + choice(self._given)),
            (12, part("surname", "given")),
            (5, part("surname") + choice(choice(self._given))),
            (14, choice(self._sure["people"])),
            (9, spliced),
            (3, f"{choice(self._foreign)}·{spliced}"),
            (4, part("Tibetan", "Tibetan")),
            (3, part("Mongolian")),
            (1, part("Mongolian", "Mongolian")),
            (2, f"{part('Turkic')}·{part('Turkic')}"),
            (1, part("Turkic")),
            (1, part("Yi", "Yi")),
            (2, part("Japanese-surname", "Japanese-given")),
        )

    def _firm(self) -> str:
        part, choice = self._part, self._rng.choice
        return self._one_of(
            (40, choice(self._sure["firms"])),
            (22, part("brand", "brand", "trade")),
            (10, stem_of(choice(self._sure["firms"])) + part("trade")),
            (8, part("brand", "brand") + choice(self._quoted)[2:]),
            (6, part("brand", "brand", "brand")),
            (4, self._town() + part("brand", "brand", "trade").removesuffix("公司") + "公司"),
        )

    def _body(self) -> str:
        local = self._town() + self._part("body")
        national = self._rng.choice(self._countries) + self._part("national")
        return self._one_of((1, self._rng.choice(self._sure["bodies"])), (2, local), (2, national))

    def _place(self) -> str:
        choice = self._rng.choice
        spliced = choice(self._foreign)[:2] + choice(self._foreign)[-1:]
        return self._one_of(
            (3, choice(self._sure["places"])),
            (6, self._town()),
            (5, choice(self._far_places)),
            (1, spliced + choice("市州省镇岛河湖山港")),
        )

    def _town(self) -> str:
        name = self._rng.choice(self._divisions)
        return name[:-1] if len(name) in (3, 4) and self._rng.random() < 0.6 else name
