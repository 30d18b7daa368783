"""The titles and stock phrases of each kind of wall, in Chinese and English."""

import re

CAPTCHA = "a captcha"
MAINTENANCE = "a maintenance notice"
LOGIN = "a login form"
PAYWALL = "a paywall"
REMOVED = "a notice that it was removed"

_CONTENT = "(?:内容|文章|页面|网页|稿件|新闻|信息|帖子|主题|微博|视频|笔记|资源|链接|问题|回答)"
_THING = "(?:page|article|story|post|content|video|item|thread|account)"

# For each kind: whole titles, and phrases that address the reader. Both are in folded text.
_KINDS = {
    CAPTCHA: (
        r"\w{0,4}(?:安全|人机|访问|身份|滑动)(?:验证|校验)|安全检[查测]"
        r"|验证码?(?:中心|拦截)?|环境异常"
        r"|访问(?:受限|异常|被拒绝|过于频繁)|(?:禁止|拒绝)访问|just a moment|one more step|captcha"
        r"|attention required|(?:security|robot|bot) check|(?:human )?verification(?: required)?"
        r"|are you an? (?:robot|human)|access (?:to this page has been )?denied|(?:403 )?forbidden"
        r"|pardon our interruption|too many requests|request (?:rejected|blocked)"
        r"|.{0,20}security checkpoint|.{0,30}not a (?:ro)?bot|ddos-guard|checking your browser"
        r"|(?:网站|web应用)?防火墙(?:拦截)?|滑动验证页面",
        r"请.{0,10}(?:完成|输入|通过|进行).{0,8}验证|(?:拖动|按住|滑动).{0,6}滑块|完成验证后"
        r"|(?:访问|请求|操作).{0,4}(?:过于|太过?)频繁|当前环境异常|[您你](?:不是机器人|是真人)"
        r"|[您你]的.{0,10}(?:存在异常|异常流量|被拦截|被阻断)|正在(?:检查|验证)[您你]"
        r"|(?:verify|verifying|confirm|prove|make sure|know)(?: that)? you(?: are|'re) "
        r"(?:a |not a )?(?:human|robot|bot|real)|checking (?:your browser|if the site connection)"
        r"|unusual (?:traffic|activity) from your|complete the (?:security check|captcha|challenge)"
        r"|security of your connection|press (?:&|and) hold|you have been blocked|\bray id\b"
        r"|you don't have permission to access|think you were a bot|enable javascript and cookies"
        r"|verifying your browser|your (?:request|access|ip)\b.{0,30}(?:blocked|denied|limited)"
        r"|请.{0,12}(?:验证[您你]|[点单]击.{0,6}验证)|[您你](?:没有|无)权限?(?:访问|查看|浏览|阅读)"
        r"|(?:访问|请求).{0,4}存在异常|验证后.{0,2}继续|证明[您你]是人|you are now in line"
        r"|[您你]的(?:请求|访问).{0,24}(?:拦截|阻断|拒绝)|[您你].{0,4}没有.{0,8}(?:查看|访问|阅读)权限"
        r"|\b(?:incident|support) id\b|requested url was rejected|seeing this (?:page )?because",
    ),
    MAINTENANCE: (
        r"(?:系统|网站|站点|服务器?|平台)?正?在?(?:维护|升级){1,2}中?|(?:系统|服务器?)(?:繁忙|错误)"
        r"|服务暂?时?不可用|出错[了啦]"
        r"|(?:site |website |scheduled |under |down for ){0,3}maintenance(?: mode)?"
        r"|(?:we'll )?be (?:right )?back(?: soon| shortly)?|something went wrong"
        r"|(?:50\d )?(?:service (?:temporarily )?unavailable|bad gateway|gateway time-?out"
        r"|internal server error)|temporarily unavailable|database error"
        r"|under construction|coming soon|(?:网站|站点)(?:建设中|已?暂?时?关闭)"
        r"|welcome to nginx|没有找到站点",
        r"(?:网站|本站|系统|站点|服务器?|平台|我们)"
        r"(?:正在(?:进行)?.{0,4}(?:维护|升级|改版)|.{0,4}维护中)"
        r"|请[您你]?稍[后候](?:再|重试|访问|刷新)|服务器(?:繁忙|开小差)|暂时无法访问"
        r"|(?:site|service|system|we)\b.{0,20}(?:down|unavailable|offline) for (?:\w+ )?maintenance"
        r"|please try again (?:later|in)"
        r"|(?:we are|we're|site is|website is) (?:\w+ )?(?:undergoing|performing|under|doing) "
        r"(?:\w+ ){0,2}maintenance|we(?:'ll| will| should) be back|check back (?:soon|later|in)"
        r"|(?:site|service|page) is (?:temporarily|currently) (?:unavailable|down|offline)"
        r"|error establishing a database"
        r"|(?:本网?站|网站)[将已]?暂[停时](?:访问|服务|关闭)|给您[带造][来成]的?不便|恢复时间另行通知"
        r"|(?:sorry|apologi[sz]e) for (?:the|any) inconvenience|thanks? (?:you )?for your patience",
    ),
    "a consent form": (
        r"before you continue.*|we (?:value|care about|respect) your privacy|cookie consent|consent"
        r"|your privacy(?: choices| matters)?"
        r"|(?:隐私|cookie ?)(?:设置|提示|选择)|在[您你]?继续.*之前",
        r"\b(?:we|site|website)(?: and our (?:\d+ )?partners)? uses? cookies"
        r"|we need your consent|agree and (?:close|continue)|(?:accept|reject) all\b"
        r"|we and our (?:\d+ )?partners|(?:accept|consent to|agree to) (?:our |the use of )?cookies"
        r"|manage (?:your )?(?:privacy|cookie|consent) |not available in your (?:country|region)"
        r"|(?:我们|本网?站).{0,10}使用 ?cookie|全部接受|接受(?:全部|所有)"
        r"|同意并继续|请先?.{0,4}同意",
    ),
    PAYWALL: (
        r"subscribe(?: now| to (?:read|continue).*)?|subscription required"
        r"|(?:subscribers|members) only"
        r"|付费(?:阅读|内容)|(?:会员|订阅)专享|开通会员",
        r"(?:try|get) unlimited (?:digital )?access|cancel any ?time"
        r"|subscribe (?:now |today )?(?:to (?:continue|read|keep|unlock)|for (?:full|unlimited))"
        r"|to (?:continue|keep) reading,? (?:please|subscribe|sign|log|register|you)"
        r"|already a (?:paid )?(?:subscriber|member)|you(?:'ve| have) (?:reached|read|used) .{0,30}"
        r"(?:limit|free (?:articles|stories))|is (?:only |available |reserved |exclusively )*"
        r"(?:for|to) (?:our )?(?:paid |paying |premium )?(?:subscribers|members)|subscribers only"
        r"|(?:log|sign) ?in (?:or .{1,25} )?to (?:continue|keep) reading"
        r"|(?:订阅|付费|购买|开通|成为|登[录陆]).{0,8}(?:阅读|查看|解锁|畅读)(?:全文|剩余|全部|完整)"
        r"|(?:订阅|付费|开通会员)后.{0,4}(?:阅读|查看)"
        r"|本文为.{0,6}(?:付费|会员|订阅)|试读.{0,2}结束"
        r"|仅[限供对].{0,4}(?:会员|订户|订阅用户|付费用户)|免费.{0,8}已用完",
    ),
    LOGIN: (
        r"(?:用户|会员|账号|帐号|请先?|欢迎|扫码)?登[录陆](?:[/ ]?注册|页面?|中心)?|统一身份认证"
        r"|sina visitor system"
        r"|(?:please )?(?:log|sign)[ -]?in(?: to .{1,30}| or .{1,20}| required)?",
        r"请[您你]?先?登[录陆](?:[后再或账帐以]|\W*$|,)"
        r"|登[录陆]后.{0,6}(?:查看|阅读|访问|继续|浏览)"
        r"|[您你](?:还没有?|尚?未)登[录陆]"
        r"|需要登[录陆]才|忘记密码"
        r"|(?:log|sign) ?in (?:or .{1,25} )?to (?:continue|read|view|see|access)"
        r"|please (?:log|sign) ?in|you (?:must|need to) (?:be )?(?:log|sign)"
        r"|forgot (?:your )?password"
        r"|(?:register|account|sign up) (?:\w+ )?to (?:continue|keep|read|view)"
        r"|session (?:has )?expired|(?:authentication|login) (?:is )?required"
        r"|登[录陆]已?(?:超时|过期|失效)|仅[限对].{0,4}(?:注册|登[录陆])用户",
    ),
    "only a call to enable scripts, so it may need rendering": (
        r"javascript is (?:required|disabled|not available)",
        r"(?:please|you need to|you must) (?:enable|turn on) (?:javascript|js)\b"
        r"|请.{0,6}(?:启用|开启|打开).{0,6}javascript",
    ),
    REMOVED: (
        rf"(?:404 ?)?(?:{_CONTENT}(?:不存在|未找到|找不到了?|没有找到|已?被?删除)|找不到{_CONTENT}"
        rf"|(?:{_THING} )?not found)|(?:error )?404(?: error|错误|页面)?"
        rf"|{_THING} (?:removed|deleted|unavailable)",
        rf"(?:[该此本这]|[您你]要?.{{0,4}}的|抱歉. ?|对不起. ?|当前|指定的|^)"
        rf"[篇条个]?{_CONTENT}.{{0,12}}"
        r"(?:删除|不存在|无法(?:查看|浏览)|下线|下架|撤[回稿下]|[过失][期效]|不见了|找不到)"
        r"|被(?:发布者|作者)删除|经平台审核|^参数错误\W*$"
        r"|(?:此|该)(?:账|帐|公众)号已.{0,4}(?:屏蔽|注销|迁移)|没有知识存在的荒原"
        rf"|(?:this|the requested) {_THING} (?:\w+ ){{0,3}}(?:removed|deleted|withdrawn|taken down"
        r"|no longer (?:available|exists)|unavailable|not (?:be )?(?:found|available|exist))"
        rf"|{_THING} (?:that )?you(?:'re| are| were)? (?:looking for|requested)"
        rf"|(?:deleted|removed) by (?:the|its) author|(?:author|user) (?:has )?deleted this"
        rf"|(?:that|this|the) {_THING} (?:can't|cannot|could not|couldn't) be found"
        rf"|(?:that|this) {_THING} (?:doesn't|isn't|has expired)|nothing was found at this"
        rf"|(?:can't|couldn't|cannot|could not) find (?:the|that|this) {_THING}",
    ),
}
PATTERNS = {kind: tuple(map(re.compile, patterns)) for kind, patterns in _KINDS.items()}
