import pytest

from wenliu.web.pages import extract_page
from wenliu.web.walls import find_wall

WALLS = [
    ("系统维护", "网站正在升级，请稍后再来。", "maintenance"),
    (
        "临溪日报",
        "本站正在进行系统升级，预计明早六点恢复。给您带来不便，敬请谅解。",
        "maintenance",
    ),
    (
        "We’ll be back soon!",
        "We’re performing some maintenance.",
        "maintenance",
    ),
    ("Just a moment...", "Enable JavaScript and cookies to continue", "captcha"),
    ("", "环境异常<p>当前环境异常，完成验证后即可继续访问。<p>去验证", "captcha"),
    ("百度安全验证", "网络不给力，请稍后重试", "captcha"),
    ("安全驗證", "請拖動滑塊完成拼圖", "captcha"),
    (
        "Before you continue to Example",
        "We use cookies and data to deliver our services, track outages, and protect against "
        "spam. If you choose to accept all, we will also measure the effect of advertisements. "
        "Content that is not personalised is influenced by what you are viewing, and by your "
        "general location. Select more options to see further information.",
        "consent",
    ),
    ("The Daily", "Subscribe to continue reading. Already a subscriber? Sign in.", "paywall"),
    ("大桥封闭检修", "本文为付费内容，订阅后可阅读全文。", "paywall"),
    ("Sign in | The Daily", "Email<p>Password<p>Forgot your password?", "login"),
    ("用户登录_临溪日报", "用户名<p>密码", "login"),
    ("", "该内容已被发布者删除", "removed"),
    ("微信公众平台", "此内容因违规无法查看<p>接相关投诉，此内容违反有关规定。", "removed"),
    ("临溪日报", "抱歉，您访问的页面不存在或已被删除。", "removed"),
    ("Medium", "The author deleted this story.", "removed"),
    ("微博", "抱歉，由于作者设置，你暂时没有这条微博的查看权限哦。", "captcha"),
    ("", "Request unsuccessful. Incapsula incident ID: 123000450-99887766", "captcha"),
    ("网站防火墙", "您的请求带有不合法参数，已被网站管理员设置拦截！", "captcha"),
    ("Anmeldung", "Nur für Mitglieder.<form><input type=PASSWORD></form>", "login"),
    ("临溪日报", "还差一步。<form><img src=/Captcha.ashx><input name=c></form>", "captcha"),
    ("Page not found - The Daily", "Try the search box.", "removed"),
]
ARTICLES = [
    ("系统维护公告", "2024-05-06 09:30<p>本行系统正在升级，五月八日零时至六时暂停网上银行服务。"),
    ("验证码为何越来越难", "网站常要求“请完成安全验证”，研究者发现机器的通过率已经超过了人。"),
    ("女子发帖后删除", "记者发现，该文章已被删除。"
     "发帖人称，她已经与商家达成和解，并收到了全额退款，不再追究此事。"),
    ("Bridge closed for maintenance", "The bridge is closed for maintenance until June."),
    ("Maintenance", "Clean the filter every month. Replace the belt once a year, or whenever it "
     "shows cracks. Oil the bearings before the winter."),
    ("News", "We use cookies.<ul>"
     + "<li><a href=/1>The bridge is closed until June</a>" * 3),
    ("快讯", "港口今晨恢复通航。"),
    ("快讯", "港口今晨恢复通航。<div class=topbar><input type=password></div>"),
    ("快讯", "港口今晨恢复通航。<form id=commentform><div class=g-recaptcha></div></form>"),
    ("关于公积金系统维护的通知", "因系统升级维护，今晚暂停网上业务，请稍后再办理。"),
]  # fmt: skip


def wall_of(title, body):
    return find_wall(
        extract_page(f"<title>{title}</title><h1>{title}</h1><p>{body}", "http://a.test/")
    )


@pytest.mark.parametrize(("title", "body", "kind"), WALLS)
def test_walls(title, body, kind):
    wall = wall_of(title, body)
    assert wall.certain
    assert kind in wall.kind


@pytest.mark.parametrize(("title", "body"), ARTICLES)
def test_short_articles_about_such_things_are_no_walls(title, body):
    wall = wall_of(title, body)
    assert not (wall and wall.certain)
