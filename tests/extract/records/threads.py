"""Pages in the styles of common forum, blog and shop software."""
# ruff: noqa: E501

from datetime import UTC, datetime

NOW = datetime(2024, 5, 20, 12, tzinfo=UTC)
NAMES = ["marta_k", "Old Tom", "quince", "Ravi P", "bee42"]
TEXTS = [
    "My starter smells of nail varnish after two days in the cupboard. Is it spoilt, or can it be saved somehow?",
    "It is only hungry. Feed it twice a day.",
    "Mine did the same last winter, and rye flour brought it back within a week. Keep it somewhere warm, "
    "pour off the grey liquid, and don't screw the lid down, or the jar may crack.",
    "Thanks, that worked!",
    "Has anyone tried drying a little of it, as a spare for when this happens?",
]
HAN_NAMES = ["山间小路", "老周", "momo88", "一只橘猫", "北方的风"]
HAN_TEXTS = [
    "酵种放了两天有一股酸味，是不是已经坏掉了，还能不能救回来？",
    "饿了而已，一天喂两次。",
    "去年冬天我的也是这样，换成黑麦粉一个星期就好了，记得放在暖和的地方，盖子不要拧紧。",
    "谢谢",
    "有人试过晒干一点留着备用吗？",
]
ARTICLE = "<article><h1>Keeping a starter</h1><p class=byline>By <a href=/author/ann>Ann Lee</a>, May 1, 2024</p>{}</article>".format(
    "".join(
        f"<p>Step {n}: weigh the flour and the water, stir them well, and leave the jar for a day.</p>"
        for n in range(5)
    )
)
TEASERS = "".join(
    f'<div class="card"><h3><a href="/story/{n}">{title}</a></h3><span class="author"><a href="/author/{n}">{NAMES[n]}</a></span>'
    f"<time>April {n + 1}, 2024</time><p>{TEXTS[(n + 1) % 5][::-1]}</p></div>"
    for n, title in enumerate(
        ["Why ovens lie about heat", "Salt", "A short history of the bagel", "Ten loaves for a picnic"]
    )
)
MENU = "".join(
    f'<li><a href="/{word}">{word}</a> <span>({len(word)})</span></li>' for word in ("Home", "Recipes", "Shop", "Help")
)


def page(main, head=""):
    return (
        f"<html><head><title>Keeping a starter</title>{head}</head><body><ul>{MENU}</ul><div>{main}</div>"
        f"<div>{TEASERS}</div><p>© 2024 The Bakehouse. All times are UTC.</p></body></html>"
    )


def filled(template, count=5, names=NAMES, texts=TEXTS):
    return "".join(
        template.format(
            n=n + 1, id=9100 + n, name=names[n], text=texts[n], day=11 + n, posts=37 * n + 3, mark=5 - n % 3
        )
        for n in range(count)
    )


FORUMS = {
    "profile beside the post": """<div id="p{id}" class="post bg{n}"><dl class="profile"><dt><a href="member?u={posts}">{name}</a></dt>
        <dd>Baker</dd><dd><b>Posts:</b> {posts}</dd><dd><b>Joined:</b> Mon Jan {n}, 2018 9:00 am</dd></dl><div class="main">
        <ul><li><a href="posting?quote={id}">Quote</a></li></ul><p class="author">by <b><a href="member?u={posts}">{name}</a></b>
        » May {day}, 2024 10:30 am</p><div class="content">{text}</div><div class="signature">Bread is life, said {name}, and
        nobody who has smelt it baking at five in the morning would argue with that.</div></div></div>""",
    "rows without classes": """<tr><td width="150"><b>{name}</b></td><td><font size=1>Posted: May {day}, 2024 10:30 am</font></td></tr>
        <tr><td width="150">Posts: {posts}<br>Joined: 0{n} Jan 2018</td><td>{text}</td></tr><tr><td colspan=2><a href="#top">Top</a></td></tr>""",
    "terms and definitions": '<dt><a href="/~{posts}">{name}</a> wrote on May {day}, 2024 10:30 am:</dt><dd>{text}</dd>',
    "no wrappers": "<b>{name}</b> <i>May {day}, 2024 10:30 am</i><p>{text}</p><hr>",
    "generated class names": """<div class="x1f a9"><div class="k2"><img src="a.png"><a class="q7" href="/@{posts}">{name}</a>
        <span class="z0">May {day}, 2024 10:30 am</span></div><div class="m4"><span>{text}</span></div>
        <div class="r8"><button>Like</button><span>{posts}</span><button>Reply</button></div></div>""",
    "byline below": """<div class="entry"><div>{text}</div><div class="foot">Posted by {name} | May {day}, 2024 10:30 am</div></div>""",
    "two bylines for two screens": """<article class="message"><div class="narrow"><a href="/profile/{posts}">{name}</a><div><a href="#m{id}">
        <time>May {day}, 2024 10:30 am</time></a></div></div><div class="wide"><div><a href="#m{id}"><time>May {day}, 2024 10:30 am</time></a></div>
        <div class="rich"><p>{text}</p></div></div></article>""",
}
COMMENT = """<li id="comment-{id}" class="comment"><article class="comment-body"><footer><div class="comment-author"><b class="fn">{name}</b>
    <span>says:</span></div><a href="/starter#comment-{id}"><time datetime="2024-05-{day}T10:30:00+02:00">May {day}, 2024 at 10:30 am</time></a>
    </footer><div class="comment-content"><p>{text}</p></div><div class="reply"><a href="?replytocom={id}">Reply</a></div></article>"""
HAN_FORUM = """<div id="post_{id}"><table><tr><td class="side" width="160"><div><a href="space-uid-{posts}.html">{name}</a></div>
    <p>中级会员</p><img src="star_level2.gif" alt="Rank: 2"><dl><dt>积分</dt><dd>{posts}</dd><dt>注册时间</dt><dd>2018-1-{n}</dd></dl></td><td><div><a href="#{id}">{n}楼</a>
    <em>发表于 2024-5-{day} 10:30</em> | <a href="?only={posts}">只看该作者</a></div><table><tr><td class="tf">{text}</td></tr></table></td></tr>
    <tr><td></td><td><a href="?reply">回复</a> <a href="?report">举报</a></td></tr></table></div>"""
REVIEW = """<div class="review" id="r{id}"><div class="head"><span class="who">{name}</span>RATING</div><h4>Batch number {n} of my loaves</h4>
    <span class="when">Reviewed on May {day}, 2024</span> <span>Verified purchase</span><div class="words">{text}</div>
    <div class="votes">{posts} people found this helpful</div></div>"""


def forum(style, count=5):
    posts = filled(FORUMS[style], count)
    return page(
        f"<table>{posts}</table>"
        if posts.startswith("<tr")
        else f"<dl>{posts}</dl>"
        if posts.startswith("<dt")
        else posts
    )


def comment(number, replies="", text=None):
    opened = COMMENT.format(id=9100 + number, name=NAMES[number], text=text or TEXTS[number], day=11 + number)
    return opened + (f'<ol class="children">{replies}</ol>' if replies else "") + "</li>"


def blog(comments):
    form = '<form class="comment-form"><p><label>Name</label> (required)<input></p><p><label>Email</label> (required)<input></p></form>'
    return page(f'{ARTICLE}<div id="comments"><h2>Comments</h2><ol class="comment-list">{comments}</ol>{form}</div>')


def shop(rating_of):
    reviews = (
        REVIEW.format(id=9100 + n, n=n + 1, name=NAMES[n], text=TEXTS[n], day=11 + n, posts=n + 2).replace(
            "RATING", rating_of(mark)
        )
        for n, mark in enumerate(MARKS)
    )
    return page(f"<h1>Rye flour, 1 kg</h1><p>4.2 out of 5</p><div>{''.join(reviews)}</div>")


MARKS = [5, 2, 4, 1, 3]
