"""Where a report's events happened, by the gazetteer."""

import pytest

from casetrace_models import Lexicon
from casetrace_models.text.gazetteer import gazetteer
from tests.support.reading import read


@pytest.mark.parametrize(
    ("text", "region"),
    [
        ("盘锦一化工厂爆炸", "辽宁 盘锦"),
        ("遼寧省盤錦市一化工廠爆炸", "辽宁 盘锦"),
        ("辽宁一化工厂爆炸", "辽宁"),
        ("武义县一厂房起火", "浙江 金华 武义"),
        ("东莞一厂房起火", "广东 东莞"),
        ("北京市朝阳区一商场起火", "北京 朝阳区"),
        ("长春市朝阳区一商场起火", "吉林 长春 朝阳区"),
        ("辽宁朝阳一商场起火", "辽宁 朝阳"),
        ("鼓楼区一商场起火", ""),  # four cities have one
        ("西安市长安区发生山洪", "陕西 西安 长安区"),
        ("青海省海南藏族自治州地震", "青海 海南"),
        ("吉林省吉林市化工厂爆炸", "吉林 吉林"),
        ("记者从盘锦市应急管理局获悉，一化工厂爆炸", "辽宁 盘锦"),
        ("据上海警方通报，一商场起火", "上海"),
        ("唐山人行道塌陷", "河北 唐山"),
        ("高雄一大楼起火", "台湾 高雄"),
        ("一架客机在尼泊尔坠毁，机上有俄罗斯籍乘客", "尼泊尔"),
        ("福岛核电站排水", "日本 福岛"),
        ("中国发射一颗卫星，亚洲关注", ""),
        ("仓库发生火灾", ""),
    ],
)
def test_a_place_brings_its_parents(text, region):
    assert read(text).region == tuple(region.split())


@pytest.mark.parametrize(
    ("text", "region"),
    [
        ("新华社北京1月15日电 聊城一化工厂爆炸", "山东 聊城"),
        ("中新网沈阳1月15日电 辽宁一化工厂爆炸", "辽宁"),
        ("新华社北京1月15日电 一化工厂爆炸", ""),
        ("中新网盘锦1月15日电 一化工厂爆炸", "辽宁 盘锦"),
        ("北京时间15日，一名来自河南的游客在三亚溺水", "海南 三亚"),
        ("安徽籍男子在苏州行凶", "江苏 苏州"),
        ("据广州日报，西藏航空一客机在重庆起火", "重庆"),
    ],
)
def test_a_dateline_or_a_passing_mention_is_not_the_scene(text, region):
    assert read(text).region == tuple(region.split())


@pytest.mark.parametrize(
    ("text", "region"),
    [
        ("A plant exploded in Panjin on Sunday", ("liaoning", "panjin")),
        ("Floods hit Chongqing and kill five", ("chongqing",)),
        ("LONDON (Reuters) - A plane has crashed in Nepal", ("nepal",)),
        ("Wildfire Spreads Across Colorado After Dry Week", ("united states", "colorado")),
    ],
)
def test_english_reports_get_english_names(text, region):
    assert read(text).region == region


def test_a_title_counts_for_more_than_the_background():
    report = read("去年，天津也有工厂出过类似事故。", title="聊城化工厂爆炸")
    assert report.region == ("山东", "聊城")


def test_the_gazetteer_has_every_province_with_its_cities():
    places = {place for each in gazetteer().places.values() for place in each if place.is_in_china}
    assert len(gazetteer().provinces) == 34
    assert sum(place.is_county for place in places) > 2800
    assert all(place.path[0] in gazetteer().provinces for place in places)


@pytest.mark.parametrize(
    ("typed", "stored"),
    [
        ("北京市", "北京"),
        (" Beijing ", "北京"),
        ("廣西壯族自治區", "广西"),
        ("凉山州", "凉山"),
        ("北京市朝阳区", "朝阳区"),
        ("朝阳", "朝阳区"),
        ("尼泊尔", "nepal"),
        ("USA", "美国"),
        ("榆泊市", "榆泊"),
        ("Mégantic", "megantic"),
    ],
)
def test_a_typed_name_is_folded_as_elements_are(typed, stored):
    assert stored in Lexicon().spellings(typed)


def test_china_stands_for_its_provinces_only_as_a_region():
    assert "辽宁" in Lexicon().spellings("中国", as_region=True)
    assert "辽宁" not in Lexicon().spellings("中国")
