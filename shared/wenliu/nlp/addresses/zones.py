"""Development zones, which are no divisions but are mostly named for the one that they lie in."""

import re

from wenliu.nlp.addresses.divisions import CITY, TOWN, Division, divisions
from wenliu.nlp.addresses.toponym_table import AMBIGUOUS

_ZONE = re.compile(
    ".*(?:(?:开发|经开|工业|产业|保税|试验|示范|自贸|度假|园|新|港)区|(?:工业|产业|科技)园|科[技学]城)"
)
_COUNTRY = re.compile(r"^中国\(?")
# Large zones that go by another name than their city's.
_HOMES = {
    "北京市": "中关村 亦庄",
    "上海市": "张江 漕河泾 外高桥",
    "重庆市": "两江新区",
    "武汉市": "东湖新技术 东湖高新",
    "郑州市": "郑东新区",
    "西安市": "曲江新区 浐灞",
    "东莞市": "松山湖",
    "惠州市": "大亚湾 仲恺",
    "青岛市": "西海岸新区",
    "深圳市": "大鹏新区",
    "保定市": "雄安新区",
}


def is_zone(name: str) -> bool:
    return bool(_ZONE.fullmatch(name))


def zone_divisions(name: str, within: Division | None) -> list[Division]:
    """The nested divisions that a zone's folded name starts with, as in 浙江余杭经济开发区."""
    table, name, found = divisions(), _COUNTRY.sub("", name), []
    while True:
        homes = (home for home, zones in _HOMES.items() if name.startswith(tuple(zones.split())))
        home = next(homes, None)
        for head in [home] if home else table.names_at(name, 0):
            if division := _division_named(head, within):
                found.append(within := division)
                name = "" if home else name[len(head) :]
                break
        else:
            return found


def _division_named(name: str, within: Division | None) -> Division | None:
    namesakes = divisions().named[name]
    fitting = [d for d in namesakes if d.level < TOWN and (not within or within in d.lineage)]
    if not fitting:
        return None
    first = min(fitting, key=lambda d: (d.level, not d.full.endswith("市")))
    is_city = first.level <= CITY or first.full.endswith("市")
    # Many places have an east lake, so 东湖 alone is not the district of that name.
    is_unique = all(first in d.lineage for d in namesakes)
    return first if within or is_unique or (is_city and not AMBIGUOUS.fullmatch(name)) else None
