from datetime import timedelta
from random import Random

import pytest

from benchmarks.corpora import LabelledSet, read_set
from benchmarks.folders import BenchmarkError
from benchmarks.generated import (
    PASSAGE_LENGTH,
    half_of_cases,
    load_set,
    passages,
    week,
    with_chatter,
)
from casetrace_models import Document


def report(letters):
    random = Random(0)
    return Document(text="".join("".join(random.choices(letters, k=19)) + "。" for _ in range(20)))


REPORTS = [("first", report("甲乙丙丁")), ("second", report("子丑寅卯"))]


def test_the_demo_is_a_dated_and_labelled_set_that_needs_no_data_folder(monkeypatch):
    monkeypatch.delenv("CASETRACE_BENCH_DATA", raising=False)
    demo = load_set("demo")
    assert 1 < demo.n_cases < len(demo.documents)
    assert all(demo.labels)
    assert all(document.text and document.published_at for document in demo.documents)


def test_chatter_is_seven_tenths_unlabelled_and_dated_like_the_news(tiny_set):
    news = read_set(tiny_set)
    mixed = with_chatter(news, [Document(text=f"闲话{number}") for number in range(50)])
    assert mixed.labels == news.labels + [None] * 42
    assert mixed.n_cases == 3
    assert {document.published_at for document in mixed.documents} == {
        news.documents[0].published_at
    }


def test_passages_are_distinct_and_the_smaller_set_is_part_of_the_larger():
    small, large = passages(REPORTS, 3), passages(REPORTS * 2, 10)
    assert len({document.text for document in large.documents}) == 10
    assert {len(document.text) for document in large.documents} == {PASSAGE_LENGTH}
    assert small.documents == large.documents[:3]


def test_a_week_holds_distinct_posts_that_keep_to_one_case():
    posts = week(REPORTS, 200)
    assert posts == week(REPORTS, 200)
    assert len({post.text for post in posts.documents}) == 200
    times = [post.published_at for post in posts.documents]
    assert timedelta(days=6) < max(times) - min(times) < timedelta(days=7)
    for post, label in zip(*posts, strict=True):
        assert set(post.text) <= set(dict(REPORTS)[label].text)


@pytest.mark.parametrize("generate", [passages, week])
def test_asking_for_more_than_there_is_fails(generate):
    with pytest.raises(BenchmarkError, match="not 801"):
        generate(REPORTS, 801)


def test_half_of_the_cases_keeps_each_of_them_whole():
    whole = LabelledSet([Document(text=label) for label in "abcdabcdab"], list("abcdabcdab"))
    half = half_of_cases(whole)
    assert half.n_cases == 2
    assert half.labels == [label for label in whole.labels if label in half.labels]
    assert [document.text for document in half.documents] == half.labels
