"""Invented headlines of plainly different cases, and labelled pairs of them."""

import random

_PLACES = [
    "青浦",
    "榆泊",
    "临江",
    "东港",
    "西岭",
    "南溪",
    "北川",
    "白沙",
    "金湖",
    "石门",
    "长乐",
    "平湖",
]
_INCIDENTS = [
    "仓库火灾",
    "养老诈骗",
    "客车坠桥",
    "煤矿透水",
    "学校中毒",
    "化工泄漏",
    "银行抢劫",
    "渔船沉没",
    "电梯坠落",
    "假药销售",
    "楼房倒塌",
    "文物盗窃",
]
_NEWS = ["警方通报", "最新进展", "现场直击", "原因查明", "记者调查", "官方回应", "今日开庭", "后续"]

SMALL_NETWORK = {"embedding_size": 32, "filters": 32, "hidden_size": 64, "batch_size": 32}

CASES = [place + incident for place, incident in zip(_PLACES, _INCIDENTS, strict=True)]


def headlines(n_cases=12):
    """Eight documents for each case, with its subject as their label."""
    return [
        {"id": f"{case}-{number}", "title": f"{case} {news}", "label": case}
        for case in CASES[:n_cases]
        for number, news in enumerate(_NEWS)
    ]


def labelled_pairs(train=300, dev=60, test=40):
    """Half of each split has label 1, for two headlines of one case."""
    chance, pairs = random.Random(0), []
    for split, count in {"train": train, "dev": dev, "test": test}.items():
        for number in range(count):
            label = number % 2
            case, other = chance.sample(CASES, 2)
            news_a, news_b = chance.sample(_NEWS, 2)
            text_a, text_b = f"{case} {news_a}", f"{case if label else other} {news_b}"
            pairs.append({"text_a": text_a, "text_b": text_b, "label": label, "split": split})
    return pairs
