"""A few invented reports of plainly different cases, for the service's tests."""

_CASES = {
    "fire": (
        "青浦仓库火灾",
        "青浦物流仓库发生火灾，消防员赶到现场扑救，浓烟弥漫，仓库负责人周某强被警方控制。",
        ["明火已被扑灭", "起火原因正在调查", "附近居民连夜疏散", "过火面积三千平方米", "两人受伤"],
    ),
    "fraud": (
        "榆泊养老诈骗案",
        "榆泊法院审理养老诈骗案，被告人王某文虚构养老项目，骗取老人存款，涉嫌集资诈骗罪。",
        ["今日开庭", "涉案资金已冻结", "一审宣判", "受害者登记开始", "主犯提起上诉"],
    ),
    "ferry": (
        "Corvale ferry collision",
        "The Corvale ferry hit a tanker in thick fog, and Captain Brandowen faces an inquiry.",
        ["divers search hull", "passengers rescued", "radar was off", "harbour reopens", "fined"],
    ),
}


def reports():
    """Five reports for each case, `fire-0` to `ferry-4`, published on 1 to 5 March 2025."""
    return [
        {
            "id": f"{label}-{number}",
            "title": f"{subject} {news}",
            "text": text,
            "published_at": f"2025-03-0{number + 1}T12:00:00Z",
            "label": label,
        }
        for label, (subject, text, updates) in _CASES.items()
        for number, news in enumerate(updates)
    ]


def ids_of(label):
    return {report["id"] for report in reports() if report["label"] == label}
