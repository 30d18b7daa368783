"""Divisions that were renamed or merged, which addresses go on naming for years."""

from functools import cache

from wenliu.nlp.addresses.divisions import TOWN, Division, divisions

# Within each city or province, a former name and its successor. One that was split has none.
_CHANGES = {
    "北京市": "崇文区>东城区 宣武区>西城区",
    "天津市": "塘沽区>滨海新区 汉沽区>滨海新区 大港区>滨海新区 蓟县>蓟州区",
    "上海市": "闸北区>静安区 卢湾区>黄浦区 南汇区>浦东新区",
    "重庆市": "万盛区>綦江区 开县>开州区",
    "杭州市": "下城区>拱墅区 江干区>",
    "宁波市": "江东区>鄞州区 鄞县>",
    "绍兴市": "绍兴县>柯桥区",
    "南京市": "白下区>秦淮区 下关区>鼓楼区",
    "苏州市": "沧浪区>姑苏区 平江区>姑苏区 金阊区>姑苏区",
    "无锡市": "崇安区>梁溪区 南长区>梁溪区 北塘区>梁溪区",
    "常州市": "戚墅堰区>武进区",
    "南通市": "港闸区>崇川区",
    "扬州市": "维扬区>邗江区",
    "淮安市": "清浦区>清江浦区 楚州区>淮安区",
    "连云港市": "新浦区>海州区",
    "青岛市": "四方区>市北区 胶南市>黄岛区",
    "广州市": "萝岗区>黄埔区 芳村区>荔湾区",
    "成都市": "郫县>郫都区",
    "西安市": "户县>鄠邑区",
    "沈阳市": "东陵区>浑南区",
    "保定市": "南市区>莲池区 北市区>莲池区",
    "湖北省": "襄樊市>襄阳市",
}


@cache
def successors() -> dict[str, Division]:
    named = divisions().named
    found = {}
    for name, changes in _CHANGES.items():
        outer = named[name][0]
        for former, now in (change.split(">") for change in changes.split()):
            inside = (d for d in named.get(now, ()) if outer in d.ancestors and d.level < TOWN)
            found[former] = next(inside) if now else outer
    return found
