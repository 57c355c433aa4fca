"""Two invented stories, told day by day."""

from tests.support.incidents import Desk


def _reports(story, rows):
    return [
        {"id": f"{story}{number}", "title": title, "text": text, "published_at": f"{at}+08:00"}
        | {"source": f"日报{number % 3}", "author": f"记者{number % 2}"}
        for number, (at, title, text) in enumerate(rows)
    ]


# fmt: off
BLAST = _reports("blast", [
    ("2025-03-01T09:00", "盘锦一化工厂发生爆炸，已致3人死亡",
     "3月1日上午，辽宁盘锦市澄岳化工厂发生爆炸，已致3人死亡。消防部门已赶到现场扑救。"),
    ("2025-03-01T11:00", "盘锦化工厂爆炸现场浓烟滚滚",
     "辽宁盘锦市澄岳化工厂爆炸现场浓烟滚滚，周边居民已被疏散。"),
    ("2025-03-01T15:00", "盘锦化工厂爆炸明火已被扑灭",
     "盘锦市消防部门介绍，澄岳化工厂爆炸引发的明火已于下午被扑灭。"),
    ("2025-03-02T08:00", "如何看待盘锦化工厂爆炸？",
     "盘锦澄岳化工厂爆炸让人痛心，我们不禁要问，安全生产的弦绷紧了吗？"),
    ("2025-03-02T10:00", "盘锦化工厂爆炸死亡人数升至13人",
     "截至3月2日，辽宁盘锦市澄岳化工厂爆炸已造成13人死亡、35人受伤。"),
    ("2025-06-10T10:00", "盘锦化工厂爆炸事故调查报告公布",
     "辽宁省公布盘锦澄岳化工厂爆炸事故调查报告，认定直接原因是管道带压作业。"),
])
FRAUD = _reports("fraud", [
    ("2025-01-05T09:00", "榆泊养老诈骗案嫌疑人王某文被刑事拘留",
     "榆泊警方侦破一起养老诈骗案，王某文骗取三千余名老人投资款，已被刑事拘留。"),
    ("2025-02-20T09:00", "榆泊养老诈骗案将于3月2日开庭",
     "榆泊法院公告，王某文被控集资诈骗的养老诈骗案将于3月2日开庭审理。"),
    ("2025-03-02T12:00", "榆泊养老诈骗案一审开庭，将择期宣判",
     "3月2日，榆泊法院开庭审理王某文养老诈骗案，法庭宣布将择期宣判。"),
    ("2025-04-15T12:00", "榆泊养老诈骗案一审宣判，王某文获刑十五年",
     "4月15日，榆泊法院对养老诈骗案一审宣判，以集资诈骗罪判处王某文有期徒刑十五年。"),
])
# fmt: on


def desk_with(site, api, *stories, **fields):
    """A corpus in which each of these lists of reports is a case."""
    desk = Desk(site, api, **fields)
    api.add(desk.path, [report for story in stories for report in story])
    desk.activate(desk.forge_run(*([report["id"] for report in story] for story in stories)))
    return desk
