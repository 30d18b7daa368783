"""A small newspaper, for the tests to serve."""

from tests.support.site import Answer

BRIDGE = (
    "云栖大桥将于五月二十日起封闭检修，工期四十天，施工单位要更换全部伸缩缝和十二根吊索。",
    "检修期间，过江车辆请绕行下游的隧道，三条公交线路临时改道。",
    "交通部门提醒，早晚高峰隧道口可能排队，建议市民改乘地铁出行。",
)
TIME = "2024-05-06T09:30:00+08:00"


def story(title="云栖大桥封闭检修", *paragraphs, time="2024-05-06 09:30", head="", end=""):
    text = "".join(f"<p>{one}</p>" for one in paragraphs or BRIDGE)
    return f"""<title>{title}_临溪日报</title>{head}<div><h1>{title}</h1>
        <div class="info">{time} 来源：临溪日报</div><div class="content">{text}</div>{end}</div>"""


def item(title, link="", summary="", time=TIME, guid=""):
    fields = {"title": title, "link": link, "description": summary, "pubDate": time}
    body = "".join(f"<{name}>{value}</{name}>" for name, value in fields.items() if value)
    body += f'<guid isPermaLink="false">{guid}</guid>' * bool(guid)
    return f"<item>{body.replace('&', '&amp;')}</item>"


def feed(*items):
    xml = f'<rss version="2.0"><channel>{"".join(items)}</channel></rss>'
    return Answer(xml, headers={"Content-Type": "application/rss+xml"})


def redirect(target, status=302):
    return Answer(status=status, headers={"Location": target})
