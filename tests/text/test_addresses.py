import doctest

import pytest

from wenliu.errors import InvalidInput
from wenliu.nlp.addresses import parser
from wenliu.nlp.addresses.parser import parse_address
from wenliu.nlp.addresses.places import resolve_places


def completed(text):
    return " ".join(f"{d.name}{d.code}" for d in parse_address(text).divisions)


def test_the_opening_example():
    assert doctest.testmod(parser) == (0, 1)


def test_parts():
    text = " 浙江省 杭州市余杭區五常街道文一西路９６９号3号楼2单元501室"
    parts = parse_address(text).parts
    assert " ".join(f"{part.text}/{part.type}" for part in parts) == (
        "浙江省/province 杭州市/city 余杭區/district 五常街道/town 文一西路/road "
        "９６９号/road_number 3号楼/building 2单元/unit 501室/room"
    )
    assert all(text[part.start : part.end] == part.text for part in parts)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("浙江省西湖区文三路90号", "浙江省33 杭州市3301 西湖区330106"),
        ("南昌西湖区站前路1号", "江西省36 南昌市3601 西湖区360103"),
        ("北京朝阳区建国路88号", "北京市11 朝阳区110105"),
        ("长春市朝阳区红旗街1号", "吉林省22 长春市2201 朝阳区220104"),
        ("杭州市五常街道文一西路969号", "浙江省33 杭州市3301 余杭区330110 五常街道330110005"),
        ("富阳市迎宾路1号", "浙江省33 杭州市3301 富阳区330111"),
        ("广西南宁青秀区民族大道1号", "广西壮族自治区45 南宁市4501 青秀区450103"),
        ("东莞市虎门镇太沙路1号", "广东省44 东莞市4419 虎门镇441900121"),
        ("文三路90号", ""),
        ("", ""),
    ],
)
def test_missing_levels_are_filled_in(text, expected):
    assert completed(text) == expected


@pytest.mark.parametrize(
    ("text", "wrong", "right"),
    [
        ("浙江省杭洲市西湖区文三路90号", "杭洲市", "杭州市"),
        ("折江省杭州市西湖区文三路90号", "折江省", "浙江省"),
        ("北京市海定区中关村大街1号", "海定区", "海淀区"),
        ("广东省深圳市南三区科苑路1号", "南三区", "南山区"),
    ],
)
def test_one_wrong_character_is_put_right_and_reported(text, wrong, right):
    corrected = parse_address(text).corrected
    assert {division.name: part.text for division, part in corrected.items()} == {right: wrong}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("上海市陕西南路88弄6号", "上海市"),
        ("常熟市虞山街道北京花园3幢502室", "江苏省 苏州市 常熟市"),
        ("海陵区西湖丽景7号楼", "江苏省 泰州市 海陵区"),
        ("句容下蜀镇中山路5号", "江苏省 镇江市 句容市"),
        ("解放南路9号东区2至4层", ""),
        ("武汉市东湖新技术开发区光谷大道1号", "湖北省 武汉市"),
        ("东湖新技术开发区光谷大道1号", "湖北省 武汉市"),
        ("江阴开发区朝阳东路18号", "江苏省 无锡市 江阴市"),
        ("苏州工业园区星湖街328号", "江苏省 苏州市 苏州工业园区"),
        ("乐清盘石镇迎晖北路56号", "浙江省 温州市 乐清市"),
        ("南京江北新区浦滨路1号", "江苏省 南京市"),
        ("广州南沙开发区", "广东省 广州市 南沙区"),
        ("浙江省金华市江南开发区", "浙江省 金华市"),
        ("滨海工业区", ""),
        ("杭州市下城区延安路1号", "浙江省 杭州市 拱墅区"),
        ("北京市宣武区牛街1号", "北京市 西城区"),
    ],
)
def test_zones_former_names_and_namesakes_are_not_corrected(text, expected):
    address = parse_address(text)
    assert [division.name for division in address.divisions[:3]] == expected.split()
    assert not address.corrected


def test_an_ambiguous_address_gets_candidates_rather_than_a_guess():
    address = parse_address("朝阳区人民路1号")
    assert address.divisions == ()
    assert [division.code for division in address.candidates] == ["110105", "220104"]


def test_a_long_text_is_no_address():
    with pytest.raises(InvalidInput, match="at most 300"):
        parse_address("路" * 301)


@pytest.mark.parametrize(
    ("locations", "organisations", "expected"),
    [
        ("西湖区", "", "浙江省 杭州市 西湖区"),
        ("西湖区 江西", "", "江西省 南昌市 西湖区"),
        ("朝阳区 长春", "", "吉林省 长春市 朝阳区"),
        ("朝阳区", "长春市公安局", "吉林省 长春市 朝阳区"),
        ("朝阳区", "", "北京市 朝阳区"),
        ("中国浙江义乌", "", "浙江省 金华市 义乌市"),
        ("朝阳 北京", "", "北京市 朝阳区"),
        ("海南", "", "海南省"),
        ("zhejiang", "", "浙江省"),
        ("南京路 北海 东方 南部 老城区 巴黎", "青岛啤酒", ""),
    ],
)
def test_places_resolve_by_their_context(locations, organisations, expected):
    assert resolve_places(locations.split(), organisations.split()) == expected.split()
