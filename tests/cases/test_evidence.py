"""Places, people and dates decide which case an arrival joins. Every report here is invented."""

from datetime import date

import pytest
from sqlalchemy import select

from casetrace.cases.tables import Case, CaseProfile, StoredFeatures
from casetrace.documents.tables import Document
from casetrace_models import Features, Profile
from tests.support.incidents import Desk, report
from tests.support.reports import reports

_PANJIN = {
    "辽宁盘锦一化工厂发生爆炸 已致2人死亡": (
        "1月15日下午，辽宁省盘锦市盘山县澜璟化工有限公司烷基化装置在维修时发生爆炸着火，"
        "已致2人死亡、12人失联。消防救援人员正在现场扑救。"
    ),
    "盘锦化工厂爆炸现场明火已扑灭": (
        "记者从盘锦市应急管理局获悉，盘山县澜璟化工爆炸事故现场明火已被扑灭，"
        "搜救失联人员的工作仍在进行，伤者已送医院救治。"
    ),
    "应急管理部派工作组赶赴盘锦爆炸现场": (
        "辽宁盘锦澜璟化工有限公司发生爆炸着火事故后，应急管理部派出工作组赶赴现场，"
        "指导救援处置，要求尽快查明事故原因。"
    ),
    "盘锦澜璟化工爆炸事故已致13人死亡": (
        "盘锦市政府通报，盘山县澜璟化工烷基化装置爆炸事故已造成13人死亡、35人受伤。"
        "企业负责人邵某岩已被警方控制。"
    ),
    "辽宁成立盘锦化工厂爆炸事故调查组": (
        "辽宁省政府成立事故调查组，对盘锦澜璟化工有限公司爆炸着火事故展开调查。"
        "初步查明，烷基化装置管道泄漏引发爆炸，总经理邵某岩被刑事拘留。"
    ),
    "盘锦爆炸事故周边空气质量未见异常": (
        "盘锦市生态环境局表示，澜璟化工爆炸事故发生后，盘山县厂区周边空气质量未见异常，"
        "消防废水已全部收集。"
    ),
}
_LIAOCHENG = {
    "山东聊城一化工厂发生爆炸 已致5人死亡": (
        "7月20日上午，山东省聊城市高新区沣岳化工有限公司双氧水生产区发生爆炸着火，"
        "已致5人死亡、1人失联。消防救援人员正在现场扑救。"
    ),
    "聊城化工厂爆炸现场火势得到控制": (
        "记者从聊城市应急管理局获悉，沣岳化工双氧水生产区爆炸事故现场火势得到控制，"
        "救援人员仍在搜救失联人员。"
    ),
    "应急管理部工作组抵达聊城指导救援": (
        "山东聊城沣岳化工有限公司发生爆炸事故后，应急管理部工作组连夜抵达，"
        "要求全力救治伤员，排查双氧水装置隐患。"
    ),
    "聊城沣岳化工爆炸事故死亡人数升至9人": (
        "聊城市政府通报，沣岳化工双氧水生产区爆炸事故已造成9人死亡、1人受伤，厂区已全面停产。"
    ),
    "山东对聊城化工厂爆炸事故提级调查": (
        "山东省政府决定对聊城沣岳化工有限公司爆炸着火事故提级调查，"
        "全省双氧水生产企业将开展安全检查。"
    ),
}


def story(name, texts, month, first_day):
    return [
        {
            "id": f"{name}-{number}",
            "title": title,
            "text": text,
            "published_at": f"{month}-{first_day + number // 2}T12:00:00Z",
        }
        for number, (title, text) in enumerate(texts.items())
    ]


PANJIN = story("panjin", _PANJIN, "2025-01", 15)
LIAOCHENG = story("liaocheng", _LIAOCHENG, "2025-07", 20)
VERDICT = {
    "id": "verdict",
    "title": "盘锦澜璟化工爆炸案一审宣判",
    "text": "盘锦市盘山县人民法院对澜璟化工有限公司爆炸事故案一审宣判，"
    "被告人邵某岩犯重大责任事故罪，被判处有期徒刑六年。该事故造成13人死亡。",
    "published_at": "2028-04-11T12:00:00Z",
}
FOLLOW_UP = {
    "id": "follow-up",
    "title": "盘锦化工厂爆炸伤者陆续出院",
    "text": "盘锦市卫健委介绍，盘山县澜璟化工爆炸事故的伤者已有20人出院，善后工作正在进行。",
}


@pytest.fixture
def news(shared_site, api):
    """The blast in 盘锦 is one of four cases."""
    desk, documents = Desk(shared_site, api), PANJIN + reports()
    desk.post(*documents)
    names = ("panjin", "fire", "fraud", "ferry")
    clusters = ([each["id"] for each in documents if name in each["id"]] for name in names)
    desk.activate(desk.forge_run(*clusters))
    return desk


def explain(desk, document_id):
    return desk.api.read(f"{desk.path}/explanations/{document_id}")


def stored_days(desk, document_id):
    """The day in a document's features, and the days in its case's profile."""
    case_id = desk.case_of(document_id)
    with desk.site.database().read() as session:
        case = session.scalars(select(Case).filter_by(id=case_id)).one()
        features = select(StoredFeatures.data).join(Document)
        features = features.where(
            Document.corpus_key == case.corpus_key, Document.id == document_id
        )
        profile = Profile.from_bytes(session.get_one(CaseProfile, case.key).data)
        days = {day for episode in profile.episodes for day in episode.days}
        return Features.from_bytes(session.scalars(features).one()).day, days


def test_a_blast_in_another_city_months_later_is_a_new_incident(shared_site, api):
    desk = Desk(shared_site, api)
    desk.post(*PANJIN, *reports())
    api.train(desk.path)
    panjin, cursor = desk.case_of("panjin-0"), desk.cursor()
    assert desk.members(panjin) == [each["id"] for each in PANJIN]

    for item in desk.assign(*LIAOCHENG):
        assert (item["case_id"], item["confidence"], item["similar_case_id"]) == (None, 0, panjin)
        assert item["conflicts"] == ["place", "time"]

    assert desk.post(LIAOCHENG[0]) == [None]
    why = explain(desk, "liaocheng-0")
    assert (why["reason"], why["runner_up"]["case_id"]) == ("no_match", panjin)
    assert why["conflicts"] == why["runner_up"]["conflicts"] == ["place", "time"]

    for each in LIAOCHENG[1:]:
        [opened] = desk.post(each)
    assert opened not in (None, panjin)
    assert desk.members(opened) == [each["id"] for each in LIAOCHENG]
    [created] = [change for change in desk.changes(cursor) if change["type"] == "case.created"]
    assert (created["case_id"], created["new_incident"]) == (opened, True)
    why = explain(desk, "liaocheng-0")
    assert (why["conflicts"], why["runner_up"]["conflicts"]) == ([], ["place", "time"])
    desk.check()


def test_a_blast_in_another_city_of_the_province_that_week_is_a_new_incident(news):
    def moved(text):
        return text.replace("山东", "辽宁").replace("聊城", "大连").replace("7月", "1月")

    dalian = story("dalian", {moved(a): moved(b) for a, b in _LIAOCHENG.items()}, "2025-01", 20)
    for item in news.assign(*dalian):
        assert (item["case_id"], item["conflicts"]) == (None, ["place"])
    [opened] = set(news.post(*dalian))
    assert opened not in (None, news.case_of("panjin-0"))
    news.api.train(news.path, method="graph")
    assert news.members(news.case_of("dalian-0")) == [each["id"] for each in dalian]


def test_five_reports_in_one_post_open_their_own_case(news):
    [opened] = set(news.post(*LIAOCHENG))
    assert opened not in (None, news.case_of("panjin-0"))


def test_a_verdict_years_later_finds_its_case(news):
    panjin = news.case_of("panjin-0")
    [item] = news.assign(VERDICT)
    assert (item["case_id"], item["similar_case_id"], item["conflicts"]) == (panjin, None, ["time"])
    assert news.post(VERDICT) == [panjin]
    assert explain(news, "verdict")["conflicts"] == ["time"]


def test_a_wrong_or_missing_date_does_not_keep_an_arrival_from_its_case(news):
    dates = ["2025-01-18", None, "3小时前", "1999-01-01", "2025-07-20", "2052-01-18"]
    arrivals = [FOLLOW_UP | {"id": str(each), "published_at": each} for each in dates]
    items = news.assign(*arrivals)
    assert [item["conflicts"] for item in items] == 3 * [[]] + 3 * [["time"]]
    expected = len(dates) * [news.case_of("panjin-0")]
    assert [item["case_id"] for item in items] == expected == news.post(*arrivals)


def test_a_report_that_resembles_nothing_has_no_similar_case(news):
    silent = {"text": "转发微博", "published_at": "2030-01-01"}
    *strangers, repost = news.assign(report("x0"), silent, silent | {"repost_of": "panjin-0"})
    assert [(each["similar_case_id"], each["conflicts"]) for each in strangers] == 2 * [(None, [])]
    assert (repost["case_id"], repost["conflicts"]) == (news.case_of("panjin-0"), [])


def test_a_misfiled_report_conflicts_with_the_rest_of_its_case(news):
    misfiled = [LIAOCHENG[0], LIAOCHENG[0] | {"id": "copy"}]
    news.post(*misfiled)
    news.move([each["id"] for each in misfiled], news.case_of("panjin-0"))
    assert explain(news, "liaocheng-0")["conflicts"] == ["place", "time"]
    assert explain(news, "panjin-0")["conflicts"] == []
    news.split(["panjin-1"])
    assert explain(news, "panjin-1")["conflicts"] == []


def test_editing_only_a_date_renews_the_features_and_the_case(news):
    panjin, (day, days) = news.case_of("panjin-0"), stored_days(news, "panjin-0")
    in_june = FOLLOW_UP | {"published_at": "2025-06-15T12:00:00Z"}
    assert news.assign(in_june)[0]["conflicts"] == ["time"]

    assert news.post(PANJIN[0] | {"published_at": in_june["published_at"]}) == [panjin]
    assert stored_days(news, "panjin-0") == (day + 151, days | {day + 151})
    assert news.assign(in_june)[0]["conflicts"] == []

    assert news.post(PANJIN[0] | {"published_at": None}) == [panjin]
    assert stored_days(news, "panjin-0") == (None, days)
    assert news.assign(in_june)[0]["conflicts"] == ["time"]


def test_a_moment_has_one_day_however_it_is_written_and_whenever_it_is_read(shared_site, api):
    """A run reads its documents from the database, and a post reads them from the request."""
    spellings = ["2025-01-16 01:30", "2025-01-15T17:30:00Z", "2025-01-15T09:30:00-08:00"]
    dated = [each | {"published_at": at} for each, at in zip(PANJIN, 2 * spellings, strict=True)]
    desk = Desk(shared_site, api, timezone="Asia/Shanghai")
    desk.post(*dated[:3], *reports())
    api.train(desk.path)
    desk.post(*dated[3:])
    day = date(2025, 1, 15).toordinal()
    assert [stored_days(desk, each["id"]) for each in dated] == len(dated) * [(day, {day})]
