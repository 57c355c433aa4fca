"""The people, places, organizations, charges and topics of a text."""

import pytest

from tests.support.reading import read


def found(text, kind):
    return [element.text for element in read(text).elements if element.type == kind]


@pytest.mark.parametrize(
    ("text", "people"),
    [
        ("被告人王某文与张某某、李某到庭", ["王某文", "张某某", "李某"]),
        ("王某安排司机", ["王某"]),
        ("某公司的某些员工", []),
        ("桂棹苑居民报考了岳财院", []),
        ("男友洪某被刑拘", ["洪某"]),
        ("俄罗斯总统普京表示", ["普京"]),
        ("学者亚历山大·科林表示", ["亚历山大·科林"]),
        ("章莹颖案开庭，章莹颖的父亲到场", ["章莹颖"]),
        ("孙海洋走出法院", ["孙海洋"]),
        ("刘强东案和解", ["刘强东"]),
        ("史航涉性骚扰", ["史航"]),
        ("罗尔说，孩子病了", ["罗尔"]),
        ("陈述意见，杜绝高峰拥堵", []),
        ("被告人劉某某", ["刘某某"]),
        ("歌手韦玟去世", ["韦玟"]),
        ("被告人许国栋当庭认罪", ["许国栋"]),
        ("首席执行官埃里克·托马森表示", ["埃里克·托马森"]),
        ("前首相森田俊夫遇刺", ["森田俊夫"]),
        ("教授欧阳澜介绍", ["欧阳澜"]),
        ("特斯拉回应，彭博社称销量下滑", []),
        ("张先生说，青少年要讲文明", []),
        ("记者王晓峰从现场了解到", []),
        ("Suspect Odell Farrowby, 34, denied it to Corvale Police", ["odell farrowby"]),
        ("a goal by Conor O'Brane and Robin van Pers", ["conor o'brane", "robin van pers"]),
        ("the singer Paris Hallow said so", ["paris hallow"]),
        ("Breaking News from the Harbour Trust on Monday", []),
        ("Police questioned Mara Brandowen about the ferry", ["mara brandowen"]),
        ("A statement from Mayor Tolliver followed", ["tolliver"]),
        ("Ferry Captain Faces Trial After Tanker Smash", []),
        ("more about the Ferry Crash today", []),
        ("police found April Brandowen on Monday October 3", ["april brandowen"]),
    ],
)
def test_people(text, people):
    assert found(text, "person") == people


def test_a_mended_name_replaces_its_parts_among_the_words():
    assert read("孙海洋起诉,刘强东起诉").words == ["孙海洋", "起诉", "刘强东", "起诉"]


@pytest.mark.parametrize(
    ("text", "places"),
    [
        ("从浙江省杭州市回到杭州", ["浙江", "杭州"]),
        ("唐山烧烤店", ["唐山"]),
        ("哥哥在城市买东西", []),
        ("下坡时挪车，参加成人高考", []),
        ("山西临猗一男孩失联，武义一厂房起火", ["山西", "临猗", "武义"]),
        ("内蒙古自治区阿拉善盟", ["内蒙古", "阿拉善"]),
        ("湖南岳阳市华容县", ["湖南", "岳阳", "华容"]),
        ("一架客机在尼泊尔坠毁", ["尼泊尔"]),
        ("双方合作开发资源，疏通通道", []),
        ("芷塘县螺埠镇的村民", ["芷塘", "螺埠镇"]),
        ("新华社北京6月1日电 北京时间1日，盘锦发生爆炸", ["盘锦"]),
        ("a blast hit Panjin in Liaoning, the U.S. said", ["panjin", "liaoning", "united states"]),
        ("coach Michael Jordan flew to meet Chad", []),
        ("A ferry sank near Corvale last night", ["corvale"]),
        ("flights leaving Los Angeles or El Salvador", ["los angeles", "el salvador"]),
        ("crews closed Tern Bridge", ["tern bridge"]),
        ("a hearing opens in October in Skellmouth, not in Feb.", ["skellmouth"]),
    ],
)
def test_places(text, places):
    assert found(text, "place") == places


@pytest.mark.parametrize(
    ("text", "organizations"),
    [
        ("国务院派出调查组", ["国务院"]),
        ("唐山市公安局通报", ["唐山市公安局"]),
        ("长峰医院起火", ["长峰医院"]),
        ("辽宁盘锦浩业化工有限公司发生爆炸", ["辽宁盘锦浩业化工有限公司"]),
        ("应急管理部派出工作组", ["应急管理部"]),
        ("特斯拉回应", ["特斯拉"]),
        ("据新华社报道，日本政府全部否认", []),
        ("这家公司在公共场所被人民法院查封", []),
        ("The Corvale Police opened an inquiry", ["corvale police"]),
    ],
)
def test_organizations(text, organizations):
    assert found(text, "organization") == organizations


@pytest.mark.parametrize(
    ("text", "charges"),
    [
        ("法院以故意杀人罪、抢劫罪判处死刑", ["故意杀人罪", "抢劫罪"]),
        ("以被告人王某犯虐待被看护人罪判刑", ["虐待被看护人罪"]),
        ("涉嫌侵犯公民个人信息罪", ["侵犯公民个人信息罪"]),
        ("构成以危险方法危害公共安全罪", ["以危险方法危害公共安全罪"]),
        ("打击违法犯罪，他不构成犯罪，法院宣告无罪", []),
    ],
)
def test_charges(text, charges):
    assert found(text, "charge") == charges


@pytest.mark.parametrize(
    ("text", "topics"),
    [
        ("#青浦仓库火灾#太可怕了#消防员#", ["青浦仓库火灾", "消防员"]),
        ("＃倉庫火災＃", ["仓库火灾"]),
        ("#Corvale ferry sinks #LacMégantic", ["corvale", "lacmegantic"]),
        ("crews brace for Typhoon Ondra", ["typhoon ondra"]),
        ("berth #4 is shut", []),
    ],
)
def test_topics(text, topics):
    assert found(text, "topic") == topics
