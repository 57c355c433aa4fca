"""Corpora that are tiny, repetitive or messy, with the default method."""

import random

import pytest

from tests.support.reports import reports

METHOD = "fusion"
UNRELATED = ["仓库起火", "老人遭遇诈骗", "ferry collision", "暴雨引发洪水", "球队夺得冠军"]
TRADITIONAL = [
    {"id": f"tw-{n}", "text": f"臺南醫院發生醫療糾紛，家屬控告醫師手術疏失，{news}。"}
    for n, news in enumerate(["檢方展開調查", "院方公開道歉", "雙方調解失敗", "衛生局開罰"])
]
MESSY = [
    *reports(),
    *TRADITIONAL,
    reports()[0] | {"id": "copy"},
    {"id": "emoji", "text": "😀😀[哈哈]"},
    {"id": "link", "text": "https://t.cn/A6abc"},
    {"id": "repost", "text": "转发微博", "repost_of": "fraud-0"},
    {"id": "lone-repost", "text": "转发微博"},
]

pytestmark = pytest.mark.one_database


def clusters_of(api, shared_site, texts):
    corpus = api.new_corpus([{"id": n, "text": text} for n, text in enumerate(texts)])
    return list(api.clusters_by_id(shared_site.train(corpus, method=METHOD)).values())


@pytest.mark.parametrize("count", [1, 2, 5])
def test_a_few_documents_with_no_word_in_common_are_not_put_together(api, shared_site, count):
    # No word occurs twice, so none is above any frequency cut.
    clusters = clusters_of(api, shared_site, UNRELATED[:count])
    placed = [cluster for cluster in clusters if cluster is not None]
    assert len(clusters) == count
    assert len(set(placed)) == len(placed)


def test_identical_documents_make_one_cluster(api, shared_site):
    assert clusters_of(api, shared_site, ["青浦仓库发生火灾"] * 6) == [0] * 6


def test_a_corpus_with_no_usable_word_gives_no_clusters_and_no_labels_give_no_scores(
    api, shared_site
):
    corpus = api.new_corpus([{"text": "😀😀"}, {"text": "https://t.cn/A6abc"}])
    run = shared_site.train(corpus, method=METHOD)
    assert list(api.clusters_by_id(run).values()) == [None, None]
    assert api.read_all(f"{run}/clusters") == api.read_all(f"{run}/topics") == []
    known = {name: n for name, n in api.read(f"{run}/metrics").items() if n is not None}
    assert known == {"n_documents": 2, "n_clusters": 0, "n_alone": 2, "n_labelled": 0}


def test_too_few_distinct_texts_fail_the_run_and_say_so(api):
    corpus = api.new_corpus([{"id": n, "text": "青浦仓库发生火灾"} for n in range(3)])
    body = api.finish(api.start_run(corpus, n_clusters=2), "failed")
    assert body["error"]["code"] == "clustering_failed"
    assert "distinct" in body["error"]["detail"]
    assert api.read(corpus)["active_run_id"] is None


class TestMessyCorpus:
    WORDS = {"stop_words": ["仓库"], "user_words": ["养老项目"]}  # noqa: RUF012

    @pytest.fixture(scope="class")
    @classmethod
    def run(cls, api, shared_site):
        return shared_site.train(api.new_corpus(MESSY, **cls.WORDS), method=METHOD)

    def test_copies_and_bare_reposts_follow_their_original(self, api, run):
        cluster = api.clusters_by_id(run)
        assert cluster["copy"] == cluster["fire-0"] is not None
        assert cluster["repost"] == cluster["fraud-0"] is not None

    def test_documents_with_no_usable_words_are_left_alone(self, api, run):
        alone = {name for name, cluster in api.clusters_by_id(run).items() if cluster is None}
        assert alone == {"emoji", "link", "lone-repost"}
        assert api.read(f"{run}/metrics")["n_alone"] == 3

    def test_traditional_chinese_gets_real_keywords(self, api, run):
        clusters = api.read_all(f"{run}/clusters")
        hospital = clusters[api.clusters_by_id(run)["tw-0"]]
        assert {"医院", "家属", "手术", "医师"} & set(hospital["keywords"])
        assert hospital["name"].startswith("臺南醫院")
        for word in (word for cluster in clusters for word in cluster["keywords"]):
            assert word.strip()
            assert word.isascii() or len(word) <= 7

    def test_the_corpus_word_lists_reach_training(self, api, run):
        clusters, cluster = api.read_all(f"{run}/clusters"), api.clusters_by_id(run)
        assert "仓库" not in clusters[cluster["fire-0"]]["keywords"]
        assert "养老项目" in [each["text"] for each in clusters[cluster["fraud-0"]]["elements"]]

    def test_order_and_labels_change_nothing(self, api, shared_site, run):
        shuffler = random.Random(0)
        relabelled = [each | {"label": shuffler.choice(["a", "b", None])} for each in MESSY]
        shuffler.shuffle(relabelled)
        again = shared_site.train(api.new_corpus(relabelled, **self.WORDS), method=METHOD)
        assert api.clusters_by_id(again) == api.clusters_by_id(run)
