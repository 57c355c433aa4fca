"""Short names of invented cases."""

import os
import random
import subprocess
import sys
from dataclasses import dataclass, field

import pytest

from casetrace_models import Document, Features, Lexicon, Profile, Signature, TermWeights
from casetrace_models.cases.tally import ElementCount
from casetrace_models.stories.naming.short_names import short_names


@dataclass
class Known:
    """A subject that is given, so that a test does not depend on how names are found."""

    elements: list[ElementCount] = field(default_factory=list)
    keywords: list[str] = field(default_factory=list)
    region: list[str] = field(default_factory=list)
    aliases: dict[str, list[str]] = field(default_factory=dict)


def about(*people):
    return Known([ElementCount(name, "person", 3) for name in people])


def titled(*titles):
    return [Document(title=title) for title in titles]


def profile(reports):
    features = Features.of(reports)
    signatures = Signature.of_features(features, Lexicon.learn(features))
    return Profile.of(signatures, TermWeights.learn([]))


def names(*titles):
    reports = titled(*titles)
    return short_names(reports, profile(reports))


BLAST = (
    "突发！洛阳一面粉厂发生爆炸，现场画面曝光",
    "洛阳面粉厂爆炸已致5死3伤",
    "河南洛阳面粉厂爆炸事故原因查明_新浪新闻",
    "洛阳爆炸事故3名责任人被刑拘，将择期宣判",
)


@pytest.mark.parametrize(
    ("name", "titles"),
    [
        ("洛阳面粉厂爆炸", BLAST),
        ("洛阳面粉厂爆炸", BLAST[:1]),
        ("大理地震", ["云南大理发生4.9级地震", "大理地震暂无人员伤亡"]),
        ("台风青鸾", ["台风“青鸾”登陆福建", "台风“青鸾”致多地停课", "台风青鸾减弱"]),
        ("柳州夜市打人案", ["柳州夜市打人案一审宣判", "柳州一夜市打人者落网"]),
        ("柳州夜市打人事件", ["柳州夜市打人事件最新进展", "警方通报柳州夜市打人事件"]),
        ("芜湖女教师遇害案", ["芜湖一名女教师遇害，嫌犯落网", "芜湖女教师被害案开庭"]),
        ("高雄麵粉廠爆炸", ["高雄麵粉廠爆炸 三人受傷", "高雄一麵粉廠發生爆炸"]),
        ("Leeds warehouse fire", ["BREAKING: Two dead after warehouse fire in Leeds - Reuters"]),
        (
            "Denver mall shooting",
            ["Three killed in shooting at Denver mall", "Police name Denver mall shooting victims"],
        ),
        ("Hurricane Milo", ["Hurricane Milo hits Florida", "Power is out as Hurricane Milo nears"]),
    ],
)
def test_an_event_is_named_by_where_and_what(name, titles):
    assert names(*titles)[0] == name


@pytest.mark.parametrize(
    ("name", "titles"),
    [
        ("青禾乳业发布低糖酸奶", ["重磅！青禾乳业正式发布低糖酸奶，网友：终于等到了"]),
        ("洛阳地铁票价下调", ["洛阳地铁票价下调，你怎么看？", "官方回应洛阳地铁票价下调"]),
        ("洛阳出台地震应急条例", ["洛阳出台地震应急条例", "洛阳地震应急条例出台"]),
        (
            "Council approves downtown stadium plan",
            ["Council approves downtown stadium plan after long debate", "Stadium plan approved"],
        ),
    ],
)
def test_a_case_with_no_such_event_is_named_by_a_whole_phrase(name, titles):
    assert names(*titles)[0] == name


@pytest.mark.parametrize(
    ("name", "titles"),
    [
        ("邵明澜遇害案", ["邵明澜碎尸案开庭", "邵明澜碎尸案细节", "邵明澜遇害前曾报警"]),
        ("邵明澜案", ["邵明澜碎尸案开庭", "邵明澜碎尸案凶手被判死刑"]),
        ("邵明澜被家暴事件", ["邵明澜被丈夫家暴", "邵明澜被家暴后发声"]),
        ("邵明澜被指抄袭", ["邵明澜被指抄袭", "邵明澜抄袭？本人否认"]),
        ("邵明澜涉嫌受贿案", ["邵明澜涉嫌受贿被逮捕", "邵明澜受贿案将开庭"]),
        ("邵明澜受贿案", ["邵明澜涉嫌受贿被逮捕", "邵明澜受贿案宣判：获刑十年"]),
        ("邵明澜涉嫌受贿案", ["邵明澜涉嫌受贿被逮捕", "邵明澜受贿案宣判：被判无罪"]),
        ("邵明澜去世", ["画家邵明澜因病去世", "邵明澜逝世，享年90岁"]),
        ("邵明澜当选棋协主席", ["邵明澜当选新一届棋协主席", "邵明澜当选棋协主席后首次亮相"]),
    ],
)
def test_a_person_is_called_only_what_the_reports_call_them(name, titles):
    assert short_names(titled(*titles), about("邵明澜"))[0] == name


@pytest.mark.parametrize("title", ["邵明澜母亲去世", "邵明澜去世？工作室辟谣"])
def test_a_person_is_not_given_anothers_death_or_a_rumored_one(title):
    reports = titled(title, f"{title}，家属发文")
    assert "邵明澜去世" not in short_names(reports, about("邵明澜"))


@pytest.mark.parametrize(
    ("name", "titles"),
    [
        ("清江隧道坍塌事故", ["清江隧道坍塌现场", "清江隧道坍塌事故已致4人死亡"]),
        ("阳光小区燃气泄漏", ["阳光小区发生燃气泄漏", "阳光小区燃气泄漏原因公布"]),
        ("货满满仓库火灾", ["货满满一仓库起火", "货满满回应仓库火灾", "仓库火灾已扑灭"]),
        ("腾讯夜间模式上线", ["腾讯夜间模式上线", "夜间模式上线，腾讯：先开放给会员"]),
    ],
)
def test_a_name_keeps_the_who_or_where_that_opens_the_headlines(name, titles):
    assert names(*titles)[0] == name


def test_a_victim_alone_names_no_case():
    assert names("女子乘网约车途中坠亡", "网约车平台回应女子坠亡")[0] != "女子坠亡事件"


def test_a_name_says_what_and_not_only_who():
    found = names("青禾集团：满怀信心再出发", "青禾集团债务危机", "青禾集团，路在何方")
    assert found[0] == "青禾集团债务危机"


@pytest.mark.parametrize(
    ("name", "last"),
    [
        ("邵明澜受贿案", "受贿900万，邵明澜获刑11年"),
        ("邵明澜被控受贿案", "邵明澜受审：被控受贿900万"),
    ],
)
def test_an_officials_case_has_its_charge_wherever_a_headline_gives_it(name, last):
    assert short_names(titled("邵明澜被双开", last), about("邵明澜"))[0] == name


@pytest.mark.parametrize(
    "titles",
    [
        ["网传邵明澜被逮捕", "公司辟谣：邵明澜被逮捕系谣言", "邵明澜出席年会"],
        ["男子撕毁邵明澜名画被判一年", "邵明澜名画被撕毁"],
        ["邵明澜举报局长受贿", "邵明澜实名举报：局长受贿百万"],
    ],
    ids=["rumor", "painter", "accuser"],
)
def test_a_person_who_is_not_at_law_is_given_no_case(titles):
    found = short_names(titled(*titles), about("邵明澜"))
    assert not any(name.startswith("邵明澜") and name.endswith("案") for name in found)


def test_an_event_is_not_joined_to_a_place_from_other_reports():
    reports = titled("输油管道泄漏", "输油管道泄漏原因不明", "挪威油价上涨", "挪威召开能源会议")
    found = short_names(reports, Known([ElementCount("挪威", "place", 2)], region=["挪威"]))
    assert not any("挪威" in name and "泄漏" in name for name in found)


@pytest.mark.parametrize(
    ("name", "titles"),
    [
        ("洛阳票价听证会", ["洛阳票价听证会之后，网友炸了"]),
        ("洛阳多头奶牛接种疫苗后死亡", ["洛阳多头奶牛接种疫苗后死亡，厂家回应"]),
        ("洛阳考虑关闭三座水厂", ["港媒爆洛阳考虑关闭三座水厂"]),
        ("洛阳暂停发放摩托车牌照", ["4.15号之前洛阳暂停发放摩托车牌照"]),
        ("洛阳游船撞上桥墩", ["洛阳游船撞上桥墩致2死7伤"]),
        ("洛阳中介伪造公章案", ["洛阳中介伪造公章被判刑"]),
        ("疫情致洛阳弃养事件增加", ["疫情致洛阳弃养事件增加"]),
    ],
)
def test_a_phrase_does_not_dangle(name, titles):
    assert names(*titles)[0] == name


@pytest.mark.parametrize(
    ("name", "titles"),
    [
        ("Ilsa Brandt case", ["Teacher Ilsa Brandt arrested", "Court upholds Ilsa Brandt's term"]),
        (
            "Novex recall",
            ["Shops pull toys as Novex expands recall", "Toys burn, and Novex recalls"],
        ),
        ("Novex job cuts", ["Unions condemn Novex job cuts", "Novex job cuts begin"]),
    ],
)
def test_an_english_name_carries_no_stage(name, titles):
    assert names(*titles)[0] == name


def test_a_couple_is_named_in_one_order():
    one, other = titled("邵明澜与柯以宁官宣离婚"), titled("柯以宁邵明澜离婚")
    subject = about("邵明澜", "柯以宁")
    assert short_names(one, subject)[0] == short_names(other, subject)[0] == "柯以宁邵明澜离婚"


def test_an_english_crime_accuses_nobody():
    found = names("Man charged with murder of Ilsa Brandt", "Ilsa Brandt murder: neighbor held")
    assert found[0] == "Ilsa Brandt murder case"


def test_a_case_that_headlines_tell_only_by_its_answer_is_named_by_that():
    reports = titled("邵明澜回应天价门票", "邵明澜回应天价门票：不知情")
    subject = Known(about("邵明澜").elements, keywords=["邵明澜", "门票"])
    assert short_names(reports, subject)[0] == "邵明澜回应天价门票"


@pytest.mark.parametrize(
    ("name", "title"),
    [
        ("洛阳前市长创办养老院", "洛阳68岁前市长创办养老院"),
        ("洛阳代表团前往巴黎", "洛阳代表团3月5日前往巴黎"),
    ],
)
def test_an_age_or_a_date_takes_none_of_the_next_word(name, title):
    assert names(title)[0] == name


def test_a_figure_of_speech_is_no_accident():
    reports = titled("邵明澜翻车？新剧遭抵制", "邵明澜翻车了，新剧未播先凉")
    assert not any("事故" in name for name in short_names(reports, about("邵明澜")))


def test_whoever_speaks_of_a_trial_is_not_on_trial():
    reports = titled("庭长邵明澜在发布会上指出，死缓二审案件一律开庭审理")
    assert "邵明澜案" not in short_names(reports, about("邵明澜"))


@pytest.mark.parametrize(
    "titles",
    [
        ["邵明澜与柯以宁离婚了？", "疑似与柯以宁离婚，邵明澜退出节目"],
        ["邵明澜柯以宁主演的新剧收官。剧中的女主角离婚了"],
    ],
)
def test_no_couple_is_divorced_by_a_question_or_by_another_sentence(titles):
    found = short_names(titled(*titles), about("邵明澜", "柯以宁"))
    assert "柯以宁邵明澜离婚" not in found


def test_a_phrase_keeps_its_negation():
    assert all("不" in name for name in names("青禾乳业不招往届毕业生") if "招往届" in name)


@pytest.mark.parametrize("negation", ["不", "严禁", "不得"])
def test_a_long_phrase_keeps_its_negation_or_ban(negation):
    found = names(f"青禾乳业{negation}招收往届毕业生和退伍军人")
    assert found
    assert all(negation in name for name in found if "招收" in name)


def test_a_post_is_named_by_its_topic():
    posts = [Document(text="气死我了，排了两个小时 #洛阳地铁票价下调# 大家怎么看 http://t.cn/x")]
    assert short_names(posts, profile(posts))[0] == "洛阳地铁票价下调"


def test_markup_is_no_part_of_a_name():
    reports = [Document(text="<p><b>洛阳</b>一面粉厂发生爆炸&nbsp;消防员已赶到现场。</p>")]
    assert short_names(reports, profile(reports))[0] == "洛阳面粉厂爆炸"


def test_two_cases_of_one_type_have_different_names():
    assert set(names(*BLAST)).isdisjoint(names(*(each.replace("洛阳", "开封") for each in BLAST)))


def test_a_name_that_is_nearly_as_good_is_kept_and_a_poor_one_is_not():
    early = ["柳州夜市打人事件最新进展", "警方通报柳州夜市打人事件"]
    later = names(*early, "柳州夜市打人案开庭", "柳州夜市打人案宣判")
    assert later[0] == "柳州夜市打人案"
    assert names(*early)[0] in later
    assert names("洛阳传出巨响")[0] not in names("洛阳传出巨响", *BLAST)


def test_deleted_words_leave_every_name_even_if_the_subject_still_has_them():
    reports = titled("邵明澜在洛阳面粉厂爆炸中受伤", "邵明澜讲述爆炸经过", "面粉厂爆炸原因查明")
    stale = Known(about("邵明澜").elements, ["邵明澜", "洛阳"], ["河南", "洛阳"])
    found = "".join(short_names(reports[2:], stale))
    assert "爆炸" in found
    assert not any(word in found for word in ("邵明澜", "洛阳", "河南"))


def test_order_does_not_matter_even_where_only_a_sample_is_read():
    reports = titled(*(f"{title}（{number}）" for number in range(100) for title in BLAST))
    subject = profile(reports[:8])
    shuffled = random.Random(0).sample(reports, len(reports))
    assert short_names(reports, subject) == short_names(shuffled, subject)


def test_the_hash_seed_does_not_matter():
    titles = [*BLAST, "洛阳地铁票价下调", "洛阳男孩女孩失踪", "洛阳学校医院火灾"]
    script = f"import runpy; print(runpy.run_path({__file__!r})['names'](*{titles!r}))"
    environment = {**os.environ, "PYTHONHASHSEED": "7", "PYTHONUTF8": "1"}
    command = [sys.executable, "-c", script]
    printed = subprocess.check_output(command, env=environment, encoding="utf-8")
    assert printed.strip() == str(names(*titles))


@pytest.mark.parametrize(
    "text",
    ["好", "哈哈哈哈", "转发微博", "hello", "123", "的" * 900, "a " * 400, "爆炸" * 400, "Пожар"],
    ids=lambda text: text[:8],
)
def test_any_word_gives_a_short_name(text):
    for report in (Document(text=text), Document(title=text), Document(title="！！", text=text)):
        found = short_names([report], Known())
        assert found
        assert all(len(name) <= 16 or (name.isascii() and len(name.split()) <= 6) for name in found)


@pytest.mark.parametrize("texts", [[], [""], ["🙂", "http://t.cn/x"]])
def test_no_word_gives_no_name(texts):
    assert short_names([Document(text=text) for text in texts], Known()) == []
