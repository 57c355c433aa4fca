"""Invented pairs: two questions match if they are about one topic, in whatever words."""

from random import Random

import pytest

from casetrace_models import Matcher, Pair

TOPICS = [
    ["还款", "还钱", "归还欠款"],
    ["额度", "上限", "最多借多少"],
    ["利息", "费率", "手续费"],
    ["密码", "口令", "验证码"],
    ["注销", "关闭账户", "销户"],
    ["电话", "客服", "人工服务"],
]
FRAMES = ["请问{}怎么办", "{}在哪里看", "我想了解{}", "为什么{}不对", "{}有问题", "帮我查{}"]
SMALL = {"embedding_size": 24, "filters": 24, "hidden_size": 64, "batch_size": 64, "epochs": 25}


def questions(count, seed):
    random, pairs = Random(seed), []
    for turn in range(count):
        own, other = random.sample(TOPICS, 2)
        words = random.choice(own), random.choice(own if turn % 2 else other)
        pairs.append(Pair(*(random.choice(FRAMES).format(word) for word in words), turn % 2))
    return pairs


@pytest.fixture(scope="session")
def splits():
    return questions(1200, 0), questions(200, 1), questions(200, 2)


@pytest.fixture(scope="session")
def small_matcher():
    def make(preset="default", device="cpu", seed=0, **params):
        params = SMALL | {"learning_rate": 0.005} | params
        return Matcher(preset=preset, device=device, seed=seed, params=params)

    return make


@pytest.fixture(scope="session", params=["default", "paper"])
def matcher(request, small_matcher, splits):
    return small_matcher(request.param, patience=10).fit(*splits)
