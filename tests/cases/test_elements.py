"""A case's elements, aliases and region, and the stored features that they come from."""

import pytest
from sqlalchemy import select, update

from casetrace.cases.tables import StoredFeatures
from casetrace.corpora.tables import Corpus
from casetrace.documents.tables import Document
from tests.support.boilerplate import BUS, CHATTER, SUFFIXED
from tests.support.incidents import Desk
from tests.support.service import eventually, name_in, problem

GUESTS = [f"{surname}某某" for surname in "王李张刘陈杨赵吴徐孙朱胡郭郑"]
CASES = {
    "blast": [
        "新华社北京1月15日电 辽宁一化工厂爆炸",
        "盘锦化工厂爆炸，厂长法子琴被控制",
        "盘锦市化工厂爆炸原因查明，法子琴道歉",
        "化工厂爆炸：法子琴受审",
    ],
    "fire": [
        "北京一商场起火，店主刘芮获救",
        "北京商场起火，刘暖晞表示损失惨重",
        "北京商场起火追责",
    ],
    "shooting": ["前首相森田俊夫在日本遇刺", "森田俊夫遇刺身亡", "日本悼念遇刺的森田"],
    "feast": [f"聊城婚宴多人中毒：{'、'.join(GUESTS)}", "聊城婚宴中毒者出院"],
}


def make_desk(site, api, **fields):
    desk = Desk(site, api, **fields)
    clusters = [[f"{name}{at}" for at in range(len(texts))] for name, texts in CASES.items()]
    for ids, texts in zip(clusters, CASES.values(), strict=True):
        desk.post(*({"id": each, "text": text} for each, text in zip(ids, texts, strict=True)))
    desk.activate(desk.forge_run(*clusters))
    return desk


@pytest.fixture(scope="module")
def news(shared_site, api):
    return make_desk(shared_site, api)


def case(desk, name):
    return desk.case(desk.case_of(f"{name}0"))


def found(desk, **filters):
    listed = {each["id"] for each in desk.api.read_all(f"{desk.path}/cases", **filters)}
    return {name for name in CASES if desk.case_of(f"{name}0") in listed}


def stored(desk):
    """The key and the stamp of each document's features."""
    with desk.site.database().read() as session:
        query = select(Document.id, StoredFeatures.key, StoredFeatures.stamp).join(StoredFeatures)
        rows = session.execute(query.join(Corpus).where(Corpus.name == name_in(desk.path)))
        return {row.id: (row.key, row.stamp) for row in rows}


def test_a_case_shows_who_and_where(news):
    blast = case(news, "blast")
    assert blast["region"] == ["辽宁", "盘锦"]
    assert blast["elements"][0] == {"text": "法子琴", "type": "person", "count": 3, "aliases": []}
    assert {each["text"] for each in blast["elements"]} == {"法子琴", "盘锦", "辽宁"}
    shooting = case(news, "shooting")
    assert shooting["region"] == ["日本"]
    assert (shooting["elements"][0]["text"], shooting["elements"][0]["aliases"]) == (
        "森田俊夫",
        ["森田"],
    )


@pytest.mark.parametrize(
    ("filters", "names"),
    [
        ({"element": "北京市"}, {"fire"}),
        ({"element": "Beijing"}, {"fire"}),
        ({"element": "森田"}, {"shooting"}),
        ({"element": "森"}, set()),
        ({"element": "%"}, set()),
        ({"element": ["盤錦", "法子琴"]}, {"blast"}),
        ({"region": "辽宁"}, {"blast"}),
        ({"region": "盘锦市"}, {"blast"}),
        ({"region": "沈阳"}, set()),
        ({"region": "japan"}, {"shooting"}),
        ({"region": "中国"}, {"blast", "fire", "feast"}),
        ({"region": "山东", "element": "盘锦"}, set()),
        ({"region": " "}, set(CASES)),
        ({"q": "山东", "search_in": "summary"}, {"feast"}),
    ],
)
def test_cases_are_found_by_any_form_of_a_name(news, filters, names):
    assert found(news, **filters) == names


def test_an_element_that_is_not_shown_still_finds_its_case(news):
    assert GUESTS[-1] not in [each["text"] for each in case(news, "feast")["elements"]]
    assert found(news, element=GUESTS[-1]) == {"feast"}


def test_an_arrival_is_read_with_the_names_of_its_corpus(shared_site, api):
    desk = make_desk(shared_site, api)
    assert desk.post({"id": "late", "text": "化工厂爆炸后有关法子琴下落成谜"}) == [
        desk.case_of("blast0")
    ]
    why = api.read(f"{desk.path}/explanations/late")
    assert why["shared_elements"] == [{"text": "法子琴", "type": "person"}]
    assert case(desk, "blast")["elements"][0]["count"] == 4


def test_new_aliases_reach_the_cases_with_no_run(shared_site, api):
    desk = make_desk(shared_site, api)
    before, cursor, features = case(desk, "fire"), desk.cursor(), stored(desk)
    aliases = {"刘芮": ["刘暖晞", "芮姐"]}
    assert api.patch(desk.path, json={"aliases": aliases}).json()["aliases"] == aliases
    assert found(desk, element="芮姐") == {"fire"}

    joined = {"text": "刘芮", "type": "person", "count": 2, "aliases": ["刘暖晞", "芮姐"]}
    eventually(lambda: joined in case(desk, "fire")["elements"])
    assert case(desk, "fire")["name"] == before["name"]
    assert (desk.changes(cursor), stored(desk)) == ([], features)
    desk.check()


def test_aliases_that_contradict_each_other_are_refused(api):
    body = {"aliases": {"刘芮": ["小刘"], "刘波": ["小刘"]}}
    refusal = problem(api.patch(api.new_corpus(), json=body), 422, "invalid_request")
    assert "'小刘' stands for both" in refusal


def test_a_new_stop_word_leaves_the_cases_with_no_run(shared_site, api):
    desk = make_desk(shared_site, api)
    api.patch(desk.path, json={"stop_words": ["法子琴"]}).raise_for_status()
    eventually(lambda: not found(desk, element="法子琴"))
    assert "法子琴" not in case(desk, "blast")["keywords"]
    desk.check()


def test_features_of_another_version_are_never_read_and_are_made_again(shared_site, api):
    desk = make_desk(shared_site, api)
    before, stamp = case(desk, "blast"), stored(desk)["blast0"][1]
    keys = [key for key, _ in stored(desk).values()]
    with shared_site.database().write() as session:
        outdated = update(StoredFeatures).where(StoredFeatures.key.in_(keys))
        session.execute(outdated.values(stamp="1:", data=b"unreadable"))
    assert api.read(f"{desk.path}/explanations/blast1")["nearest_reports"]

    with shared_site.database().write() as session:
        session.execute(
            update(Corpus).filter_by(name=name_in(desk.path)).values(features_version=1)
        )
    eventually(lambda: {each for _, each in stored(desk).values()} == {stamp})
    assert case(desk, "blast") == before


def test_a_run_stores_features_once_and_its_lexicon_serves_arrivals(shared_site, api):
    desk = Desk(shared_site, api)
    titles = [*SUFFIXED, *BUS, *(f"{post}|青荇号" for post in CHATTER)]
    desk.post(*({"id": f"s{at}", "title": title} for at, title in enumerate(titles)))
    shared_site.train(desk.path)
    features = stored(desk)
    assert len(features) == len(titles)

    desk.post({"id": "late", "title": f"{SUFFIXED[0]}|青荇号"})
    items = api.read_all(f"/v1/cases/{desk.case_of('s0')}/documents", collapse=True)
    assert [item["count"] for item in items] == [len(SUFFIXED) + 1]

    shared_site.train(desk.path, seed=1)
    desk.delete("late")
    assert stored(desk) == features
