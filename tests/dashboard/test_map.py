"""The map of a corpus, and the other small things that the console reads."""

from collections import Counter
from math import dist

from tests.support.incidents import Desk, report
from tests.support.service import problem


def test_each_document_lies_on_its_own_cases_island(api, desk):
    desk.post("z0")
    shown = api.read(f"{desk.path}/map")

    assert shown["document_count"] == 19
    assert [case["size"] for case in shown["cases"]] == [8, 6, 4]
    assert {point["document_id"]: point["case_id"] for point in shown["points"]} == desk.homes()
    for point in shown["points"]:
        assert point["title"] == report(point["document_id"])["title"]
        assert max(abs(point["x"]), abs(point["y"])) <= 1
        at = point["x"], point["y"]
        nearest = min(shown["cases"], key=lambda case: dist(at, (case["x"], case["y"])))
        assert point["case_id"] in (nearest["id"], None)


def test_a_sample_is_the_same_each_time_and_leaves_out_no_case(api, desk):
    sample = api.read(f"{desk.path}/map", limit=5)
    assert sample == api.read(f"{desk.path}/map", limit=5)
    assert (len(sample["points"]), sample["document_count"]) == (5, 18)
    assert len({point["case_id"] for point in sample["points"]}) == 3

    fewer = api.read(f"{desk.path}/map", limit=2)
    assert [case["size"] for case in fewer["cases"]] == [8, 6]
    problem(api.get(f"{desk.path}/map", params={"limit": 0}), 422, "invalid_request")


def test_the_map_follows_corrections_and_deletions(api, desk):
    a, b = desk.case_of("a0"), desk.case_of("b0")
    before = api.read(f"{desk.path}/map")["cases"][0]
    assert before["label"].split() == desk.case(a)["keywords"][:2]

    desk.merge(a, b)
    desk.rename(a, "Both")
    desk.delete("c0")
    shown = api.read(f"{desk.path}/map")
    assert shown["cases"][0]["name"] == shown["cases"][0]["label"] == "Both"
    assert sorted(Counter(point["case_id"] for point in shown["points"]).values()) == [3, 14]


def test_a_corpus_with_no_cases_has_an_empty_map(api):
    corpus = api.new_corpus([report("a0")])
    assert api.read(f"{corpus}/map") == {"document_count": 1, "cases": [], "points": []}
    problem(api.get("/v1/corpora/missing/map"), 404, "corpus_not_found")


def test_a_case_of_documents_with_no_words_is_on_the_map(shared_site, api):
    desk = Desk(shared_site, api)
    desk.post({"id": "mute", "text": "！！！"}, {"id": "still", "text": "？"})
    case = desk.split(["mute", "still"])
    shown = api.read(f"{desk.path}/map")
    assert [point["case_id"] for point in shown["points"]] == [case, case]
    assert shown["cases"][0]["label"] == shown["cases"][0]["name"]


def test_sparklines_count_dated_documents_from_the_first_to_the_last(shared_site, api):
    desk = Desk(shared_site, api, ["a0", "a1", "a2", "a9", "b0"])
    desk.post(report("a5", published_at=None), report("c0", published_at=None))
    cases = [desk.split(each) for each in (["a0", "a1", "a2", "a5", "a9"], ["b0"], ["c0"])]

    listed = api.read_all(f"{desk.path}/cases", sparkline=3)
    lines = {case["id"]: case["sparkline"] for case in listed}
    assert [lines[case] for case in cases] == [[3, 0, 1], [1, 0, 0], [0, 0, 0]]
    assert "sparkline" not in api.read_all(f"{desk.path}/cases")[0]


def test_a_sparkline_can_leave_out_the_stray_dates_before_the_start(shared_site, api):
    desk = Desk(shared_site, api, ["a0", "a1", "a2", "a9"])
    desk.post(report("a5", published_at="1970-01-01"))
    desk.split(["a0", "a1", "a2", "a5", "a9"])
    for start, counts in [("first_published_at", [1, 0, 4]), ("started_at", [3, 0, 1])]:
        [case] = api.read_all(f"{desk.path}/cases", sparkline=3, sparkline_from=start)
        assert case["sparkline"] == counts


def test_the_copies_that_a_folded_report_stands_for_can_be_listed(api, desk):
    desk.post(report("a0") | {"id": "copy"})
    documents = f"/v1/cases/{desk.case_of('a0')}/documents"

    def copies_of(document_id):
        return {each["id"] for each in api.read_all(documents, copies_of=document_id)}

    assert copies_of("a0") == copies_of("copy") == {"a0", "copy"}
    assert [copies_of(each) for each in ("a1", "b0", "missing")] == [{"a1"}, set(), set()]


def test_a_title_with_nothing_to_read_gives_way_to_the_text(api, desk):
    titles = {"z0": "\u3000", "z1": "<b></b>", "z2": None}
    desk.post(*({"id": key, "title": title, "text": f"Of {key}"} for key, title in titles.items()))
    shown = {each["document_id"]: each["title"] for each in api.read(f"{desk.path}/map")["points"]}
    assert [shown[key] for key in titles] == ["Of z0", "Of z1", "Of z2"]
