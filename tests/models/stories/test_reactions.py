"""What a case's comments say. Every text here is invented."""

import os
import subprocess
import sys
from random import Random

import numpy as np
import pytest
from scipy.sparse import csr_array

from casetrace_models import DataError, Document, group_reactions
from casetrace_models.grouping.communities import find_communities
from casetrace_models.stories.reactions.excerpts import LONGEST, excerpt
from tests.support.incidents import report


def listed(texts):
    return texts.split("|")


PUNISH = listed(
    "必须严惩凶手|支持死刑，杀人偿命|这种人不判死刑天理难容|希望法院从重判决|凶手太残忍了，一定要重判"
    "|建议直接枪毙|绝不能轻饶肇事者|让他把牢底坐穿|凶手必须付出代价|一定要依法严惩，以儆效尤"
    "|判得太轻了吧|法律不能放过这种凶手"
)
MOURN = listed(
    "愿逝者安息|一路走好|太痛心了，孩子还那么小|为遇难者默哀|愿天堂没有痛苦|家属节哀顺变"
    "|看哭了，好心疼他们的家人|逝者安息，生者坚强|沉痛哀悼遇难同胞|愿遇难者一路走好"
)
QUESTION = listed(
    "监管部门在哪里|安全检查是不是走过场|有关部门早干嘛去了|为什么隐患一直没人管|监管形同虚设"
    "|必须追究监管部门的责任|每次都是出了事才整改|这是典型的失职渎职"
)
THEMES = [PUNISH, MOURN, QUESTION]
ENGLISH = [
    "He deserves life in prison|The killer must be punished|Jail is too good for him"
    "|No mercy for this killer|Lock him up and throw away the key|The owner belongs in jail",
    "RIP|Rest in peace little ones|My condolences to the families|We mourn the victims tonight"
    "|So heartbreaking for the families",
    "Where were the regulators?|Who inspected this building?|No oversight at all"
    "|Safety inspections are a joke",
]
UNLISTED = [
    "排队三个小时才进去|排队排到腿软|人太多了一直排队|厕所也要排队|排队时间太长|光排队就花了半天",
    "停车场根本没有车位|停车太难了|找车位找了半天|停车场太小|周边停车全满",
    "票价太贵了根本买不起|这个票价真离谱|票价能不能便宜点|涨价之后票价翻倍",
]
ADVERT = "加微信领取优惠券，全场五折包邮"
CAMPAIGN = "请大家动动手指帮忙投出宝贵的一票，支持青禾合唱团晋级全国总决赛，每天都可以投三次"
TAILS = ["真的", "唉", "同意的举手", "路过", "顶上去", "气死了", "无语", "太离谱了"]


def counts(posts, authors=None):
    return [each.count for each in group_reactions(posts, authors)]


def assert_groups_are(themes, others=()):
    """The themes are given with the largest first."""
    posts = [*(post for theme in themes for post in theme), *others]
    Random(0).shuffle(posts)
    found = group_reactions(posts)
    assert [each.count for each in found] == list(map(len, themes))
    for each, theme in zip(found, themes, strict=True):
        assert each.examples
        assert each.keywords
        assert all(posts[key] in theme and text in posts[key] for text, key in each.examples)
    return found


def test_three_themes_in_varied_words_are_three_groups_and_an_advert_is_none():
    found = assert_groups_are(THEMES, [f"{ADVERT}{number}" for number in range(40)])
    assert [each.share for each in found] == pytest.approx([12 / 31, 10 / 31, 8 / 31])
    for each, word in zip(found, ["凶手", "一路走好", "监管部门"], strict=True):
        assert word in each.keywords
        assert 3 <= len(each.keywords) <= 5
        assert len({quote.text for quote in each.examples}) == 3


@pytest.mark.parametrize("themes", [ENGLISH, UNLISTED])
def test_english_and_themes_that_no_list_knows(themes):
    assert_groups_are([listed(theme) for theme in themes])


@pytest.mark.parametrize("tail", [str, lambda at: TAILS[at % len(TAILS)]])
def test_templates_with_a_changing_tail_are_voices(tail):
    sizes = zip(THEMES, (20, 15, 10), strict=True)
    assert_groups_are([[f"{theme[at % 3]}，{tail(at)}" for at in range(n)] for theme, n in sizes])


def test_the_name_that_all_share_makes_no_group_and_no_keyword():
    found = assert_groups_are([[f"临江化工厂爆炸，{post}" for post in theme] for theme in THEMES])
    assert not any(word in "临江化工厂爆炸" for each in found for word in each.keywords)


def test_a_short_phrase_has_a_voice_for_each_who_writes_it():
    posts = ["支持死刑"] * 29 + ["支持死刑！！[怒]"] + ["支持彻查"] * 20 + ["一路走好", "RIP"] * 5
    assert counts(posts) == counts(posts, [f"user{at}" for at in range(60)]) == [30, 20, 10]
    assert counts(["客服根本没人理"] * 6) == [6]


def test_a_phrase_that_is_part_of_another_is_not_lost():
    assert sum(counts(["加油"] * 30 + ["临江加油"] * 20)) == 50


@pytest.mark.parametrize("text", [ADVERT, CAMPAIGN, "Click the link in my bio for a discount"])
@pytest.mark.parametrize("form", ["{text}", "{text} {at}", "{text} @user{at} 🎉", "{tail}，{text}"])
def test_a_pasted_text_counts_once(text, form):
    pasted = [form.format(text=text, at=at, tail=TAILS[at % len(TAILS)]) for at in range(40)]
    [found] = group_reactions([*pasted, *MOURN], [f"user{at}" for at in range(50)])
    assert (found.count, found.share) == (10, pytest.approx(10 / 11))


def test_an_advert_is_not_counted_with_those_who_share_a_word_with_it():
    assert_groups_are([listed(UNLISTED[0])], ["免排队正品门票，限时抢购"] * 40)


def test_one_thing_said_in_many_ways_is_one_group():
    assert_groups_are([PUNISH])
    assert_groups_are([listed(UNLISTED[0])])
    assert_groups_are(
        [[*listed(UNLISTED[0]), "排队两小时玩五分钟", "入口排队没人维持秩序", "排队"]]
    )
    assert_groups_are(
        [[f"排队{word}" for word in listed("腿软|太久|中暑|淋雨|插队|吵架|晒黑|挨饿")]]
    )


def test_an_author_counts_once_in_a_group():
    authors = ["one"] * len(PUNISH) * 2 + [None] * len(MOURN)
    [found] = group_reactions([*PUNISH, *PUNISH, *MOURN], authors)
    assert (found.count, found.share) == (10, pytest.approx(10 / 11))


def test_wordless_posts_and_bots_are_not_counted():
    silent = [
        "转发微博",
        "[打call][泪]",
        "😭😭",
        "",
        "666",
        "#临江化工厂爆炸#",
        "//@甲:必须严惩凶手",
    ]
    silent += ["你好，你感兴趣的“临江”已开通了超话社区", "RT @paper: Plant explodes"]
    assert group_reactions(silent * 5) == []
    assert [each.share for each in group_reactions([*silent * 5, *MOURN])] == [1]


def test_a_repost_says_only_its_own_words():
    [found] = group_reactions([f"{post}//@甲:必须严惩凶手//@乙:支持死刑" for post in MOURN])
    assert {quote.text for quote in found.examples} <= set(MOURN)
    assert not {"凶手", "死刑"} & set(found.keywords)


def test_very_few_posts():
    assert group_reactions([]) == []
    [only] = group_reactions([Document(title="一路走好")])
    assert (only.count, only.share, only.examples) == (1, 1, [("一路走好", 0)])
    assert counts(["支持死刑", "一路走好"]) == [1, 1]
    assert counts(["票价太贵", "票价真的太贵了吧"]) == [2]
    assert counts([CAMPAIGN] * 9) == [1]
    assert [each.examples for each in group_reactions([ADVERT] * 9 + ["严惩"])] == [[("严惩", 9)]]


def test_only_the_eight_largest_are_shown_and_strays_count_in_the_whole():
    words = listed("苹果|轮船|钢琴|沙漠|医院|足球|火山|邮票|森林|地铁")
    posts = [word for at, word in enumerate(words) for _ in range(at + 3)] + ["月亮", "茶叶"]
    found = group_reactions(posts)
    assert [each.count for each in found] == list(range(12, 4, -1))
    assert found[0].share == 12 / len(posts)


def test_many_posts_are_parted_by_topic_and_those_on_one_topic_by_what_they_say():
    def posts(topics, count, shared=""):
        return [
            f"{report(f'{each}{n}')['title']} {shared}" for each in topics for n in range(count)
        ]

    assert counts(posts("abcd", 90)) == [90] * 4
    assert counts(posts("abc", 120, "corvale ferry harbor captain")) == [120] * 3


def test_the_users_word_lists_are_followed():
    posts = ["青禾一号质量太差", "青禾一号又坏了"]
    [found] = group_reactions(posts, stop_words=["质量"], user_words=["青禾一号"])
    assert "青禾一号" in found.keywords
    assert "质量" not in found.keywords


def test_there_must_be_an_author_for_each_post():
    with pytest.raises(DataError, match="2 posts but 1 authors"):
        group_reactions(["一路走好", "RIP"], ["one"])


def test_coarse_words_are_counted_but_not_quoted():
    [found] = group_reactions(["他妈的必须严惩凶手"] * 5 + PUNISH[1:4])
    assert found.count == 8
    assert all(quote.key >= 5 for quote in found.examples)


@pytest.mark.parametrize(
    ("post", "quoted"),
    [
        ("回复@小王:必須嚴懲兇手！[怒] http://t.cn/abc //@小李:转发", "必須嚴懲兇手！"),
        ("#临江爆炸#愿逝者安息🙏L临江日报的微博视频", "愿逝者安息"),
        ('<a href="/n/x">@小王</a> 监管在哪里？\x00', "监管在哪里？"),
        ("@mayor Where were the inspectors? via @paper", "Where were the inspectors?"),
        ("一路走好。后面还有很多话...展开全文c", "一路走好。"),
        ("愿逝者安息。" * 40, "愿逝者安息。" * 23),
    ],
)
def test_an_excerpt_is_a_clean_span_as_it_was_written(post, quoted):
    assert excerpt(Document(text=post), []) == quoted


def test_an_excerpt_is_from_where_the_keywords_are():
    post = Document(text="天气" * 60 + "。" + "路过" * 30 + "，监管在哪里？")
    assert excerpt(post, ["监管"]).endswith("监管在哪里？")


@pytest.mark.parametrize("unit", ["#", "#严", "[", "<a", "@", "/", "严惩", "a ", "1", "\ud800"])
def test_a_huge_odd_post_has_a_short_example(unit):
    post = "严惩 " + unit * 100_000
    [found] = group_reactions([post])
    assert all(text in post and len(text) <= LONGEST for text, _ in found.examples)


def test_neither_the_order_nor_the_hash_seed_matters_and_torch_stays_out():
    posts = [*PUNISH, *MOURN, *QUESTION, *listed("|".join(UNLISTED))]
    code = (
        "import sys; from casetrace_models import group_reactions\n"
        "found = group_reactions(sys.argv[1:])\n"
        "print(ascii([(e.count, e.keywords, [q.text for q in e.examples]) for e in found]))\n"
        "assert 'torch' not in sys.modules"
    )
    first, second = (
        subprocess.check_output(
            [sys.executable, "-c", code, *order], env=os.environ | {"PYTHONHASHSEED": seed}
        )
        for seed, order in (("1", posts), ("2", posts[::-1]))
    )
    assert first == second
    assert len(first) > 100


def test_communities_part_two_cliques_that_one_link_joins():
    links = np.kron(np.eye(2), np.ones((4, 4)))
    links[3, 4] = links[4, 3] = 1
    assert find_communities(csr_array(links)).tolist() == [0] * 4 + [1] * 4
