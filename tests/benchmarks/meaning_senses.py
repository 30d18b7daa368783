"""Whether a question's other words choose the sense of an ambiguous word, across languages.

python -m tests.benchmarks.meaning_senses DATA_FOLDER [dev|test]

Words alternate between dev and test, and settings are chosen on dev alone.
"""

import re
import sys
from pathlib import Path
from statistics import fmean

from recipes.genres import read_set
from tests.benchmarks.indexing import fresh_engine

# Model-labelled. A line is one word in two senses: a question, and the sense's translations.
ENGLISH = """
Apple shares: 股票 股价 股份 | share photos: 分享 共享
bank loans: 银行 | river bank: 岸
interest rates: 利率 利息 | children's interest in reading: 兴趣
court ruling: 法院 法庭 | tennis court: 球场
power plant: 电厂 电站 工厂 | flowering plant: 植物
party leader election: 党 | birthday party: 派对 聚会 晚会
football match: 比赛 | match colours clothes: 搭配 匹配
phone battery charge: 充电 | murder charge: 指控 控告 起诉
workers strike: 罢工 | missile strike: 打击 袭击 空袭
venture capital: 资本 投资 | capital Baghdad: 首都
basketball coach: 教练 主帅 | coach passengers crash: 客车 大巴 长途
stem cell: 细胞 | solar cell: 电池
cooling fan: 风扇 | singer fan: 粉丝 歌迷
wireless mouse: 鼠标 | laboratory mouse: 老鼠 小鼠
government bond yield: 债 | emotional bond family: 纽带
prison sentence: 判 徒刑 | grammar sentence: 句子
film star: 明星 影星 | star galaxy telescope: 恒星
heart operation: 手术 | military operation: 行动
stock exchange: 交易所 | student exchange: 交流 交换
fashion model: 模特 | camera model: 型号 机型
university degree: 学位 | degree temperature: 摄氏 温度
speeding fine: 罚 | fine weather: 晴 好天气
train station: 火车 列车 | train employees: 培训 训练
book hotel: 预订 预定 | book author: 书
spring festival holiday: 春 | hot spring resort: 泉
oil field: 油田 | research field: 领域
clinical trial: 试验 | murder trial: 审
company board: 董事 | board plane: 登机 登上
album record: 唱片 | world record: 纪录
light weight laptop: 轻 | light bulb: 灯 光
drug trafficking: 毒 | cancer drug: 药
goal striker: 进球 射门 | goal emissions: 目标
computer memory: 内存 | childhood memory: 记忆 回忆
race discrimination: 种族 | race driver: 比赛 赛车
"""
CHINESE = """
电脑程序: program software | 法律程序: procedur
世界纪录: record | 获奖纪录电影: documentar
发行债券: issu | 发行专辑: releas
反对派运动: movement campaign | 奥运会运动: sport athlet
执政联盟: coalition alliance | 足球联盟: league
公司主席: chairman | 中国国家主席: president
球员交易: trade deal | 股票交易: trading transaction
网球比赛: match | 赛车比赛: race
记者的问题: question | 技术问题: problem
恐怖组织: organi group | 人体组织: tissue
精神疾病: mental | 团队精神: spirit
发射卫星: launch | 发射导弹: fire firing
释放人质: releas free | 释放气体: emit emission discharg
打击犯罪: crack fight | 空中打击: strike attack
演唱会的票: ticket | 选举的票: vote ballot
网络协议: protocol | 和平协议: agreement deal pact
蛋白质分子: molecul | 激进分子: militant activist
泰国米: rice | 百米短跑: meter metre
警方调查: investigat inquiry probe | 民意调查: survey poll
临床试验: trial | 核试验: test
海关检查: inspect | 医生检查: examin check
袭击目标: target | 减排目标: goal
太空任务: mission | 艰巨任务: task
公司合并: merg | 合并领土: annex
债券收益: yield | 季度收益: earning profit
通过法案: pass adopt approv | 通过互联网: via through
手机信息: message | 个人信息: information
军事行动: operation | 法律行动: action
相机镜头: lens | 电影镜头: scene shot footage
处理数据: process | 处理危机: handl deal
地震级: magnitude | 重量级拳击: class weight
"""
CORPORA = {
    ENGLISH: ["zh_news_thucnews"],
    CHINESE: ["en_stream_reuters", "en_news_bbc", "en_news_ag"],
}
# A wording and its weight, as `understood` gives it.
_WEIGHT = re.compile(r"\| ([^|^]+)\^([\d.]+)")


def questions(lines, half):
    """Each with the translations of its own sense, and those of only the other."""
    for line in lines.strip().splitlines()[half::2]:
        senses = [sense.split(": ") for sense in line.split(" | ")]
        for (question, right), (_, wrong) in senses, senses[::-1]:
            yield question, right.split(), [w for w in wrong.split() if w not in right.split()]


def has(text, parts):
    return any(re.search(rf"(?<![a-z]){part}", text.lower()) for part in parts)


def judge(engine, texts, question, right, wrong):
    answer = engine.search(question, match="MATCH_MEANING", explain=True)
    weights = [(text, float(weight)) for text, weight in _WEIGHT.findall(answer.understood)]
    own, other = (max([0, *(w for t, w in weights if has(t, parts))]) for parts in (right, wrong))
    found = [texts[int(hit.id)] for hit in answer.hits]
    return (
        own > other,
        sum(has(text, right) for text in found) / 10,
        sum(has(text, wrong) and not has(text, right) for text in found) / 10,
    )


def load(engine, data, names):
    rows = [row for name in names for row in read_set(data, name, "")]
    fields = ({"title": row.get("title"), "text": row["text"]} for row in rows)
    engine.add(*(own | {"id": str(n), "language": names[0][:2]} for n, own in enumerate(fields)))
    return [f"{row.get('title')} {row['text']}" for row in rows]


def main(data, half):
    for lines, names in CORPORA.items():
        with fresh_engine() as engine:
            texts = load(engine, data, names)
            results = [judge(engine, texts, *one) for one in questions(lines, half)]
        heavier, right, wrong = map(fmean, zip(*results, strict=True))
        print(f"{len(results)} questions on {len(texts):,} documents of {', '.join(names)}")
        print(f"  the right sense weighs more than the other in {heavier:.0%}")
        print(f"  of the top ten, {right:.0%} have it, and {wrong:.0%} have only the other")


if __name__ == "__main__":
    main(Path(sys.argv[1]), half=int(sys.argv[2:] != ["dev"]))
