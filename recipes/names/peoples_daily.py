"""Entities from the tags of the 1998 People's Daily corpus.

It tags a surname and a given name as two words, tags abbreviations with no type, and in this copy
has lost the brackets around compound names. These rules put the names together again.
"""

import re

from recipes.names.listed import FILES, listed
from wenliu.nlp.segmenter.corpora import Sentence, Span

ORGANISATION_END = re.compile(
    "(公司|集团|大学|学院|学校|中学|小学|委员会|银行|[支分总]行|协会|学会|研究会|基金会|联合会|理事会|商会"
    "|总会|常委会|委会|组委|[省市县区党工纪军地]委|政协|人大|议会|国会|[参众]议院|法院|检察院|医院|[究学计]院"
    "|剧院|研究所|事务所|交易所|派出所|中心|[使领]馆|领事馆|办公[室厅]|办事处|[剧乐表]团|电视台|电台|报社"
    "|出版社|通讯社|杂志社|分社|俱乐部|组织|联盟|军区|海关|中央|[男女][排篮足]|[总支大中]队|安理会|工会|联社"
    "|[产主民由和会进公工守]党|气象台|内阁|杜马|指挥部|实验室|乐队|联队|[男女]队|卫视|日报|晚报|时报"
    "|代表团|舰队|^[海空陆]军|基地|警备区|编辑部|管理处|[总联]署|工作队|小组)$"
    "|^(队|部|局|厅|厂|署|党|社|院|所|台)$|(?<![全内外中东西南北干局大布格时结当败政])[部局厅厂署]$|[球家表防]队$"
)
PLACE_END = re.compile(
    "^([省市县区镇乡村州路街港岛湾河江湖山]|特别行政区|特区|自治[区州县]|共和国|新区|开发区|半岛|群岛|海峡"
    "|高原|平原|盆地|三角洲|广场|机场|大桥|公园|大街|大会堂|体育[馆场]|[博纪][物念]馆|火车站|饭店|宾馆|大厦)$"
)
# Abbreviations, which the corpus tags `j`.
SHORT_PLACES = re.compile(
    "[中美日英法德俄意韩朝印巴以伊越泰澳加欧亚非华港台京津沪粤闽苏浙鲁豫冀晋陕甘川滇藏疆]"
)
SHORT_REGIONS = {"亚太", "拉美", "东亚", "西欧", "东欧", "北美", "中东", "南亚", "中亚", "波黑"}
SHORT_ORGANISATIONS = re.compile(
    "中共|北约|欧盟|东盟|独联体|[北南]大|清华|欧佩克|安理会|.{1,3}(联|协|委|[工农建中央]行|办|总)|..+[部局院]|..+(?<![运全大年博])会"
)
INNER_TAGS = {"ns", "nt", "nz", "n", "vn", "j", "b", "l", "a", "nx", "Ng", "s"}
NOT_INNER = re.compile(
    "政府|总统|总理|主席|记者|代表|部长|书记|领导人?|有关|方面|国家队员|.*[长员人者们]"
)
# The corpus has a doctrine as one common noun.
EPONYM = re.compile("[邓毛]..(?=理论$|思想$)")
LONGEST = 8


def with_entities(sentence: Sentence) -> Sentence:
    words = [sentence.text[start:end] for start, end, _ in sentence.words]
    tags = [word.label for word in sentence.words]
    entities, at = [], 0
    while at < len(words):
        end, label = _name_at(words, tags, at)
        end, label = max((end, label), _listed_at(words, tags, at))
        if not label and (person := EPONYM.match(words[at])):
            start = sentence.words[at].start
            entities.append(Span(start, start + person.end(), "PER"))
        if label:
            entities.append(Span(sentence.words[at].start, sentence.words[end - 1].end, label))
        at = end
    return Sentence(sentence.text, [], entities)


def _listed_at(words: list[str], tags: list[str], first: int) -> tuple[int, str]:
    """The longest listed place or organisation that starts here, such as 人民 大会堂."""
    for end in range(min(first + 4, len(words)), first - (tags[first] in ("j", "n", "nz")) + 1, -1):
        for file, kind in FILES.items():
            if kind != "PER" and listed(file).get("".join(words[first:end])):
                return end, kind
    return first, ""


def _name_at(words: list[str], tags: list[str], first: int) -> tuple[int, str]:
    word, tag, following = words[first], tags[first], first + 1
    if tag == "nr":
        is_surname = len(word) == 1 or word in ("欧阳", "司马", "诸葛", "上官", "司徒")
        return following + (is_surname and tags[following : first + 2] == ["nr"]), "PER"
    place = tag == "ns" or (tag == "j" and (SHORT_PLACES.fullmatch(word) or word in SHORT_REGIONS))
    body = tag == "nt" or (tag == "j" and SHORT_ORGANISATIONS.fullmatch(word))
    if place or body or tag == "nz" or word in ("国家", "中央", "全国", "国际", "世界"):
        end = 0
        for at in range(following, min(first + LONGEST, len(words))):
            inner = tags[at] in INNER_TAGS or words[at] == "驻" or words[at].startswith("第")
            if not inner or NOT_INNER.fullmatch(words[at]) or (end and tags[at] == "ns"):
                break
            if tags[at] == "nt" or ORGANISATION_END.search(words[at]):
                end = at + 1
        if end:
            return end, "ORG"
    if (place or tag == "nz") and following < len(words) and PLACE_END.match(words[following]):
        return following + 1, "LOC"
    if tag == "n" and word in ("解放军", "共产党", "国民党"):
        return following, "ORG"
    return following, "LOC" if place else "ORG" if body else ""
