"""Build the table of China's administrative divisions, with the short names that people use."""

import csv
import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from recipes.lexicon import cedict_entries
from wenliu.core.files import read_lines
from wenliu.core.models.files import save_shipped
from wenliu.nlp.addresses.divisions import CITY, DISTRICT, PROVINCE, TOWN, stem_of

PEOPLES = """蒙古 回 藏 维吾尔 苗 彝 壮 布依 朝鲜 满 侗 瑶 白 土家 哈尼 哈萨克 傣 黎 傈僳 佤 畲
拉祜 水 东乡 纳西 景颇 柯尔克孜 土 达斡尔 仫佬 羌 布朗 撒拉 毛南 仡佬 锡伯 普米 塔吉克 怒 保安
裕固 独龙 各"""
AUTONOMOUS = re.compile(
    f"(..+?)(?:(?:{'|'.join(PEOPLES.split())})族?)*(?:自治[区州县旗]|民族乡|族乡)"
)
# Rows that only group the districts of a municipality, or the counties that a province governs.
PLACEHOLDER = re.compile("市辖区|县|.*直辖县级行政区划")
SEPARATE_CODES = {"台湾省": "71", "香港特别行政区": "81", "澳门特别行政区": "82"}
ENGLISH = re.compile(r"[A-Z][a-z']+(?: (?:Kong|Mongolia))?")

# Level, code, name, and the code or name of its parent.
Row = tuple[int, str, str, str]


def mainland(data: Path) -> Iterator[Row]:
    known: dict[str, str] = {}
    for level, name in enumerate(("provinces", "cities", "areas", "streets")):
        lines = [line for _, line in read_lines(data / f"admin_divisions/{name}.csv.xz")]
        for code, place, *_ in csv.reader(lines[1:]):
            parent = next((code[:size] for size in (6, 4, 2) if code[:size] in known), "")
            # A city with no districts is listed again as its own district.
            if not PLACEHOLDER.fullmatch(place) and known.get(parent) != place:
                known[code] = place
                yield level, code, place, parent


def separate(data: Path) -> Iterator[Row]:
    lines = [line for _, line in read_lines(data / "admin_divisions/HK-MO-TW.json.xz")]
    for province, cities in json.loads("".join(lines)).items():
        code = SEPARATE_CODES[province]
        yield PROVINCE, code, province, ""
        for city, districts in cities.items():
            yield CITY, "", city, code
            yield from ((DISTRICT, "", name.partition("（")[0], city) for name in districts)


def short_name(name: str) -> str:
    if name == "内蒙古自治区":
        return "内蒙古"
    autonomous = AUTONOMOUS.fullmatch(name)
    return autonomous[1] if autonomous else stem_of(name)


def table(data: Path) -> str:
    english = {
        word: found[0]
        for word, is_name, definition in cedict_entries(data)
        if is_name and (found := ENGLISH.match(definition))
    }
    rows = [*mainland(data), *separate(data)]
    rows.sort(key=lambda row: row[0] == TOWN)
    numbers = {code or name: number for number, (_, code, name, _) in enumerate(rows)}
    lines = []
    for level, code, name, parent in rows:
        short = short_name(name)
        latin = english.get(short, english.get(name, "")) if level <= CITY else ""
        lines.append(f"{level}\t{code}\t{name}\t{short}\t{latin}\t{numbers.get(parent, '')}")
    return "\n".join(lines)


if __name__ == "__main__":
    save_shipped("divisions", {"table": np.frombuffer(table(Path(sys.argv[1])).encode(), np.uint8)})
