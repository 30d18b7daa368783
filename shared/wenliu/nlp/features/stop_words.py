"""Words that are about a page, a report or a day, and never about its subject. All are folded."""

STOP_WORDS = """
浏览 查看 点击 点此 详情 全文 原文 正文 本文 原标题 标题 摘要 导语 导读 首页 网页 页面 本页
本站 上一页 下一页 上一篇 下一篇 返回 顶部 链接 网址 登录 字号 字体 打印 刷新 加载 展开 收起
更多 阅读量 浏览量 点击量 浏览次数 评论 留言 跟帖 回复 转发 分享 收藏 点赞 关注 订阅 扫码
扫一扫 长按 客户端 下载 免责 转载 版权所有 未经 声明 责任编辑 责编 编辑 小编 作者 记者
本报记者 通讯员 实习生 来源 供稿 供图 摄影 图片 图为 图集 组图 如图 配图 资料图 高清图 图文
视频 本报 本报讯 本台 快讯 消息 报道 日电 据悉 相关 推荐 热门 最新 网友 链接地址 微信公众号
博文 今天 今日 昨天 昨日 明天 明日 周一 周二 周三 周四 周五 周六 周日 星期一 星期二 星期三
星期四 星期五 星期六 星期日 表示 指出 强调 介绍 认为 回应 如何 怎么 怎样 怎么办 怎么样 为什么
为何 什么 哪些 是否 没有 没想到 不是 就是 还是 这是 一个 有关 进行 哈哈 哈哈哈 看看 看待 知道
觉得 真的 原来 竟然 居然
click clicks login logout signup subscribe subscription newsletter unsubscribe advertisement
sponsored cookies copyright caption getty images image photo reserved homepage permalink comments
posted updated http https www com html htm php jpg png gif nbsp amp quot href url rt vs
monday tuesday wednesday thursday friday saturday sunday today yesterday tomorrow
january february april june july august september october november december
said says say told mr mrs ms 's i'm i've i'd i'll it's we're we've you're you've they're don't
doesn't didn't isn't wasn't aren't can't won't couldn't wouldn't
i me my we our you your he him his she her they them their really very just
"""
