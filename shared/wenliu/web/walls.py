"""Walls: pages that stand in for an article, such as a captcha, a login form or a soft 404."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from wenliu.core.text.folding import fold_text

PAYWALL = "a paywall"

# Sizes are in UTF-8 bytes, by which a Han character counts about as much as its share of a word.
# No wall has more text than this.
MAX_WALL_SIZE = 3000
# What a wall may say beside its stock phrases: without a wall's title, and with one.
_OTHER_TEXT = 90
_OTHER_TEXT_UNDER_TITLE = 300
# A page with more links is a site's front or index, where a stock phrase is only furniture.
_MAX_LINKS = 40

_CONTENT = "(?:内容|文章|页面|网页|稿件|新闻|信息|帖子|主题|微博|视频|笔记|资源|链接|问题|回答)"
_THING = "(?:page|article|story|post|content|video|item|thread|account)"

# For each kind: whole titles, and phrases that address the reader. Both are in folded text.
_KINDS = {
    "a captcha": (
        r"\w{0,4}(?:安全|人机|访问|身份|滑动)(?:验证|校验)|安全检[查测]"
        r"|验证码?(?:中心|拦截)?|环境异常"
        r"|访问(?:受限|异常|被拒绝|过于频繁)|(?:禁止|拒绝)访问|just a moment|one more step|captcha"
        r"|attention required|(?:security|robot|bot) check|(?:human )?verification(?: required)?"
        r"|are you an? (?:robot|human)|access (?:to this page has been )?denied|(?:403 )?forbidden"
        r"|pardon our interruption|too many requests|request (?:rejected|blocked)",
        r"请.{0,10}(?:完成|输入|通过|进行).{0,8}验证|(?:拖动|按住|滑动).{0,6}滑块|完成验证后"
        r"|(?:访问|请求|操作).{0,4}(?:过于|太过?)频繁|当前环境异常|[您你](?:不是机器人|是真人)"
        r"|[您你]的.{0,10}(?:存在异常|异常流量|被拦截|被阻断)|正在(?:检查|验证)[您你]"
        r"|(?:verify|verifying|confirm|prove|make sure|know)(?: that)? you(?: are|'re) "
        r"(?:a |not a )?(?:human|robot|bot|real)|checking (?:your browser|if the site connection)"
        r"|unusual (?:traffic|activity) from your|complete the (?:security check|captcha|challenge)"
        r"|security of your connection|press (?:&|and) hold|you have been blocked|\bray id\b"
        r"|you don't have permission to access|think you were a bot|enable javascript and cookies",
    ),
    "a maintenance notice": (
        r"(?:系统|网站|站点|服务器?|平台)?正?在?(?:维护|升级){1,2}中?|(?:系统|服务器?)(?:繁忙|错误)"
        r"|服务暂?时?不可用|出错[了啦]|(?:site |website |scheduled |under "
        r"|down for ){0,3}maintenance"
        r"(?: mode)?|(?:we'll )?be (?:right )?back(?: soon| shortly)?|something went wrong"
        r"|(?:50\d )?(?:service (?:temporarily )?unavailable|bad gateway|gateway time-?out"
        r"|internal server error)|temporarily unavailable|database error",
        r"(?:网站|本站|系统|站点|服务器?|平台"
        r"|我们)(?:正在(?:进行)?.{0,4}(?:维护|升级|改版)|.{0,4}维护中)"
        r"|请[您你]?稍[后候](?:再|重试|访问|刷新)|服务器(?:繁忙|开小差)|暂时无法访问"
        r"|(?:site|service|system|we)\b.{0,20}(?:down|unavailable|offline) for (?:\w+ )?maintenance"
        r"|please try again (?:later|in)"
        r"|(?:we are|we're|site is|website is) (?:\w+ )?(?:undergoing|performing|under|doing) "
        r"(?:\w+ ){0,2}maintenance|we(?:'ll| will| should) be back|check back (?:soon|later|in)"
        r"|(?:site|service|page) is (?:temporarily|currently) (?:unavailable|down|offline)"
        r"|error establishing a database",
    ),
    "a consent form": (
        r"before you continue.*|we (?:value|care about|respect) your privacy|cookie consent|consent"
        r"|your privacy(?: choices| matters)?|(?:隐私|cookie ?)(?:设置"
        r"|提示|选择)|在[您你]?继续.*之前",
        r"\b(?:we|site"
        r"|website)(?: and our (?:\d+ )?partners)? uses? cookies|(?:accept|reject) all\b"
        r"|we and our (?:\d+ )?partners|(?:accept|consent to|agree to) (?:our |the use of )?cookies"
        r"|manage (?:your )?(?:privacy|cookie|consent) |not available in your (?:country|region)"
        r"|(?:我们|本网?站).{0,10}使用 ?cookie|全部接受|接受(?:全部|所有)"
        r"|同意并继续|请先?.{0,4}同意",
    ),
    PAYWALL: (
        r"subscribe(?: now| to (?:read|continue).*)?|subscription required"
        r"|(?:subscribers|members) only"
        r"|付费(?:阅读|内容)|(?:会员|订阅)专享|开通会员",
        r"subscribe (?:now |today )?(?:to (?:continue|read|keep|unlock)|for (?:full|unlimited))"
        r"|to (?:continue|keep) reading,? (?:please|subscribe|sign|log|register|you)"
        r"|already a (?:paid )?(?:subscriber|member)|you(?:'ve| have) (?:reached|read|used) .{0,30}"
        r"(?:limit|free (?:articles|stories))|is (?:only |available |reserved |exclusively )*"
        r"(?:for|to) (?:our )?(?:paid |paying |premium )?(?:subscribers|members)|subscribers only"
        r"|(?:log|sign) ?in (?:or .{1,25} )?to (?:continue|keep) reading"
        r"|(?:订阅|付费|购买|开通|成为|登[录陆]).{0,8}(?:阅读|查看|解锁|畅读)(?:全文|剩余|全部|完整)"
        r"|(?:订阅|付费|开通会员)后.{0,4}(?:阅读|查看)|本文为.{0,6}(?:付费"
        r"|会员|订阅)|试读.{0,2}结束"
        r"|仅[限供对].{0,4}(?:会员|订户|订阅用户|付费用户)|免费.{0,8}已用完",
    ),
    "a login form": (
        r"(?:用户|会员|账号|帐号|请先?|欢迎|扫码)?登[录陆](?:[/ ]?注册|页面?|中心)?|统一身份认证"
        r"|sina visitor system|(?:please )?(?:log"
        r"|sign)[ -]?in(?: to .{1,30}| or .{1,20}| required)?",
        r"请[您你]?先?登[录陆](?:[后再或账帐以]|\W*$|,)"
        r"|登[录陆]后.{0,6}(?:查看|阅读|访问|继续"
        r"|浏览)|[您你](?:还没有?|尚?未)登[录陆]"
        r"|需要登[录陆]才|忘记密码|(?:log"
        r"|sign) ?in (?:or .{1,25} )?to (?:continue|read|view|see|access)"
        r"|please (?:log|sign) ?in|you (?:must|need to) (?:be )?(?:log"
        r"|sign)|forgot (?:your )?password"
        r"|(?:register|account) to (?:continue|keep) reading",
    ),
    "a notice that it was removed": (
        rf"(?:404 ?)?(?:{_CONTENT}(?:不存在|未找到|找不到了?|没有找到|已?被?删除)|找不到{_CONTENT}"
        rf"|(?:{_THING} )?not found)|(?:error )?404(?: error|错误|页面)?"
        rf"|{_THING} (?:removed|deleted|unavailable)",
        rf"(?:[该此本这]|[您你]要?.{{0,4}}的|抱歉.|对不起.|^)[篇条个]?{_CONTENT}.{{0,12}}"
        r"(?:删除|不存在|无法查看|下线|下架|撤[回稿下]|[过失][期效]|不见了"
        r"|找不到)|被(?:发布者|作者)删除"
        r"|(?:此|该)(?:账|帐|公众)号已.{0,4}(?:屏蔽|注销|迁移)|没有知识存在的荒原"
        rf"|(?:this|the requested) {_THING} (?:\w+ ){{0,3}}(?:removed|deleted|withdrawn|taken down"
        r"|no longer (?:available|exists)|unavailable|not (?:be )?(?:found|available|exist))"
        rf"|{_THING} (?:that )?you(?:'re| are| were)? (?:looking for|requested)"
        rf"|(?:deleted|removed) by (?:the|its) author|(?:author|user) (?:has )?deleted this"
        rf"|(?:can't|couldn't|cannot|could not) find (?:the|that|this) {_THING}",
    ),
}
_PATTERNS = {kind: tuple(map(re.compile, patterns)) for kind, patterns in _KINDS.items()}
_TITLE_PARTS = re.compile(r"\s*(?:[|_·–—]|\s-\s|(?<![a-z])-|-(?![a-z]))\s*")
_SENTENCE = re.compile(r"[^\n。!?]+?(?:[\n。!?]|\.\s|$)")
# A story may quote a wall.
_QUOTED = re.compile(r'[“"「][^“”"「」\n]{0,200}[”"」]')


class Wall(NamedTuple):
    # Such as "a captcha".
    kind: str
    # If not, the page has other text too: it may be a teaser, or a story about such things.
    certain: bool


def find_wall(title: str, text: str, dated: bool, links: int) -> Wall | None:
    """`dated` is whether the page says when it was published, which a wall hardly ever does."""
    if len(text) > MAX_WALL_SIZE or len(text.encode()) > MAX_WALL_SIZE:
        return None
    parts = [part.strip(" .!?。") for part in _TITLE_PARTS.split(_folded(title))]
    sentences = _SENTENCE.findall(_QUOTED.sub("", _folded(text)))
    titled, said, stock = [], [], set[str]()
    for kind, (titles, phrases) in _PATTERNS.items():
        if any(map(titles.fullmatch, parts)):
            titled.append(kind)
        if found := list(filter(phrases.search, sentences)):
            said.append(kind)
            stock.update(found)
    if not (titled or said):
        return None
    other = sum(len(one.encode()) for one in sentences if one not in stock)
    if dated:
        certain = bool(said) and not other and (bool(titled) or "removed" in said[-1])
    elif titled:
        certain = titled[0] in said or other < (_OTHER_TEXT_UNDER_TITLE if said else _OTHER_TEXT)
    else:
        allowed = _OTHER_TEXT * len(stock)
        certain = other < allowed and (links <= _MAX_LINKS or "removed" in said[-1])
    return Wall((titled or [PAYWALL] * (PAYWALL in said) or said)[0], certain)


def has_paywall(lines: Iterable[str]) -> bool:
    """Whether any short line, in the article or beside it, asks the reader to pay."""
    shown = _folded("\n".join(line for line in lines if len(line) < _OTHER_TEXT_UNDER_TITLE))
    return bool(_PATTERNS[PAYWALL][1].search(shown))


def _folded(text: str) -> str:
    return "\n".join(map(fold_text, text.replace("’", "'").split("\n")))
