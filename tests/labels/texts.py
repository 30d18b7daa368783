"""Fictional documents for the tests of duplicates, spam and categories."""

import random

from wenliu.core.batch import Batch
from wenliu.v1.batch_pb2 import Write
from wenliu.v1.document_pb2 import Document

METRO = (
    "青禾市地铁三号线今天上午正式开通运营。线路全长二十八公里，设车站二十一座，连接高铁南站与大学城。"
    "运营方表示，工作日高峰时段发车间隔为四分钟，开通首周乘客可享受半价优惠。"
    "沿线十二条公交线路也将同步调整，方便居民换乘。"
)
INVOICES = (
    "尊敬的负责人您好！我公司有多余发票可优惠代开，普通发票、增值税发票点数低，验证后付款。"
    "如有需要欢迎来电洽谈，联系人：陈先生，手机：13800001111。如有打扰请见谅！"
)
PILLS = (
    "Buy cheap viagra online now! No prescription needed. Lowest prices guaranteed, 100% "
    "satisfaction or your money back. Click here to order today! To be removed, reply remove."
)
MATCH = (
    "昨晚的联赛中，主队凭借前锋在下半场的两粒进球逆转对手。"
    "主教练赛后表示，球员们防守顽强，球队有信心夺得本赛季冠军。"
)

SUBJECTS = {
    "billing": [
        "invoice",
        "payment",
        "refund",
        "charged",
        "card",
        "receipt",
        "price",
        "discount",
        "overdue",
        "tax",
    ],
    "delivery": [
        "parcel",
        "courier",
        "tracking",
        "late",
        "address",
        "depot",
        "shipped",
        "damaged",
        "box",
        "driver",
    ],
    "login": [
        "password",
        "account",
        "locked",
        "reset",
        "username",
        "token",
        "browser",
        "session",
        "code",
        "signin",
    ],
}


def prose(seed, characters=300):
    """Random Han characters, which share no shingle with any other seed's."""
    chance = random.Random(seed)
    return "".join(chr(chance.randrange(0x4E00, 0x6E00)) for _ in range(characters))


def tickets(each, seed=0):
    """Support tickets as records with labels."""
    chance, filler = (
        random.Random(seed),
        ["hello", "please", "my", "the", "is", "help", "thanks", "again"],
    )
    return [
        {"text": " ".join(chance.sample(words, 4) + chance.sample(filler, 4)), "label": label}
        for _ in range(each)
        for label, words in SUBJECTS.items()
    ]


def batch_of(*texts):
    return Batch.of(Document(text=text) for text in texts)


def write(version, id, text="", title="", **flags):
    return Write(document=Document(id=id, title=title, text=text), version=version, **flags)
