"""What sites, apps and bots add to a text makes no case, and keeps no copies apart."""

import pytest

from casetrace_models import ALONE, METHODS, Document, Features, Lexicon, Signature, headline
from tests.support.boilerplate import BLAST, BUS, CHATTER, LUNCH, OTHER_NEWS, STRAIT, SUFFIXED
from tests.support.reading import read

FILLER = (
    "本站文档均由网友上传分享，平台仅提供信息存储空间。"
    "如需下载完整资料请开通会员，客服工作时间为早九点至晚六点。"
)
FOLLOW_UPS = ("警方通报", "最新进展", "现场直击", "原因查明", "调查", "回应", "道歉", "后续")


def learned(documents):
    """Each document's title and body, less the corpus's boilerplate."""
    features = Features.of(documents)
    return [f"{text.title}{text.body}" for text in Lexicon.learn(features).texts(features)]


@pytest.mark.parametrize(
    ("text", "content"),
    [
        ("樱花开了 O网页链接", "樱花开了"),
        ("樱花开了...全文", "樱花开了"),
        ("樱花开了 …展开全文c", "樱花开了"),
        ("樱花开了。L春城晚报的微博视频", "樱花开了。"),
        ("樱花开了_国内频道_新浪新闻", "樱花开了"),
        ("樱花开了 - 知乎\n昨天的事", "樱花开了 昨天的事"),
        ("樱花开了（记者 王晓峰）。责任编辑：刘亮", "樱花开了 。"),
        ("Cherry trees bloom - Reuters", "Cherry trees bloom"),
        ("Cherry trees bloom | BBC News", "Cherry trees bloom"),
        ("你好，你感兴趣的“樱花”已开通了超话社区，快来加入吧", ""),
    ],
)
def test_the_usual_boilerplate_goes(text, content):
    assert read(text).body == content


@pytest.mark.parametrize(
    "text",
    [
        "追逃十年—嫌犯落网",
        "判决书全文公布",
        "烧烤店打人的微博视频引发关注",
        "基因编辑:涉事教授被判三年",
        "资金来源:非法集资款项",
        "粉丝已开通超话社区悼念",
        "警方破获赌博案——斩断黑色利益网",
        "女孩失联三天|家属求助全网",
        "资金来源不明",
        "Ferry sinks - two held",
        "C-SPAN News",
    ],
)
def test_what_only_looks_like_it_stays(text):
    assert read(text).body == text


def test_a_headline_is_shown_without_its_site():
    assert headline(Document(title=SUFFIXED[-1])) == SUFFIXED[0]


@pytest.mark.parametrize("method", ["fusion", "graph"])
@pytest.mark.parametrize(
    "form",
    [
        "{} O网页链接",
        "{}...全文",
        "{}（转自青荇融媒体工作室）",
        "{}，关注我们获取每日精选好文",
        "【芷塘每日精选】{}",
        "{}欢迎关注青荇公众号获取更多资讯",
        "我在青荇读书发布了笔记{}快来看看吧",
        "{}。如遇诈骗请拨打反诈热线96110",
        "{} 详情见《青荇周刊》",
        "叮咚，你订阅的“{}”刚刚有了新的精华帖，速速围观",
    ],
)
def test_unrelated_posts_make_no_case_by_it(method, form):
    posts = [*BLAST, *BUS, *LUNCH, *map(form.format, CHATTER)]
    model = METHODS[method]().fit(posts)
    assert [len(set(model.labels_[at : at + 10])) for at in (0, 10, 20)] == [1, 1, 1]
    assert (model.n_clusters_, set(model.labels_[30:])) == (3, {ALONE})


@pytest.mark.parametrize(
    "form",
    [
        "{} - Reuters",
        "{} - Corvale Courier",
        "{} Click here to get our newsletter",
        "The post {} appeared first on Acme Blog.",
        "Sponsored by Acme Insurance: {}",
    ],
)
def test_unrelated_headlines_make_no_case_by_their_outlet(form):
    lines = [*STRAIT, *map(form.format, OTHER_NEWS), "Probe lands on icy moon"]
    assert METHODS["fusion"]().fit(lines).labels_.tolist() == [0] * 5 + [ALONE] * 6


def test_a_bots_posts_make_no_case_even_about_one_thing():
    posts = ["你好，你感兴趣的“樱花”已开通了超话社区，快来加入吧"] * 5
    assert set(METHODS["graph"]().fit([*BUS, *posts]).labels_[10:]) == {ALONE}


def test_a_headline_with_a_sites_name_is_a_copy_of_itself():
    assert len({each.copy_key for each in Signature.of(SUFFIXED)}) == 1


def test_an_arrival_loses_the_boilerplate_that_its_corpus_learned():
    lexicon = Lexicon.learn(Features.of(f"{post}|青荇号" for post in CHATTER))
    arrivals = [BLAST[0], f"{BLAST[0]}|青荇号"]
    assert len({each.copy_key for each in Signature.of(arrivals)}) == 2
    plain, suffixed = Signature.of(arrivals, lexicon=lexicon)
    assert plain == suffixed


@pytest.mark.parametrize("count", [2, 5])
def test_reports_that_share_only_filler_are_not_copies(count):
    reports = [Document(title=title, text=FILLER) for title in CHATTER[:count]]
    model = METHODS["graph"]().fit(reports)
    assert model.n_clusters_ == count
    features = Features.of(reports)
    keys = [each.copy_key for each in Signature.of_features(features, model.lexicon_)]
    assert keys == list(map(model.lexicon_.copy_key, features))
    assert len(set(keys)) == count


@pytest.mark.parametrize(
    "documents",
    [
        [f"临江化工厂爆炸：{post}" for post in CHATTER],
        [f"#樱花季#{post}" for post in CHATTER],
        [f"歌手韦玟：{post}" for post in CHATTER],
        [f"{post}//@某人:校门口的煎饼摊搬走了" for post in CHATTER],
        [Document(title="校门口的煎饼摊搬走了", text=post) for post in CHATTER],
        [Document(title=title, text="。".join(BUS)) for title in BUS],
        [Document(title=title, text=FILLER) for title in ("快讯", "痛心", "最新", "转载")],
        [f"鼠头鸭脖：{post}" for post in CHATTER[:5]],
        [Document(title=title, text="。".join(BLAST)) for title in CHATTER[:4]],
        [f"鼠头鸭脖 {news}" for news in FOLLOW_UPS],
        [f"{word} 浓烟 疏散" for word in ("仓库", "消防员", "扑救", "厂房")],
    ],
    ids=[
        "incident",
        "topic",
        "name",
        "repost",
        "comments",
        "syndicated",
        "bare titles",
        "head",
        "clickbait",
        "follow-ups",
        "one word apart",
    ],
)
def test_what_a_story_shares_is_not_boilerplate(documents):
    alone = Lexicon().texts(Features.of(documents))
    assert learned(documents) == [f"{text.title}{text.body}" for text in alone]
