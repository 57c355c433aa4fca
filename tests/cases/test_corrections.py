from tests.support.incidents import Desk, ids, report
from tests.support.service import problem

A, B, C = ids("a", 8), ids("b", 6), ids("c", 4)


def test_corrections_show_at_once_are_listed_outlast_a_run_and_can_be_undone(desk):
    before = desk.documents()
    a, b, c = map(desk.case_of, ("a0", "b0", "c0"))
    automatic = desk.case(a)["name"]
    assert automatic in {before[each]["title"] for each in A}
    assert desk.rename(a, " 榆泊案 ")["name"] == "榆泊案"
    assert desk.merge(b, c)["size"] == 10
    part = desk.split(A[:5], name="Part", from_case_id=a)
    desk.move(["a5"], b)
    desk.move(["a6"], None)
    corrected = desk.check()
    assert [desk.members(each) for each in (a, part, b)] == [["a7"], A[:5], ["a5", *B, *C]]
    assert list(desk.documents(assignment="assigned")) == ["a7"]
    listed = desk.corrections()
    assert all(each["created_at"] and each["key"] is None for each in listed)
    assert [(e["type"], e["case_id"], e["case_ids"] + e["document_ids"]) for e in listed] == [
        ("move", None, ["a6"]),
        ("move", b, ["a5"]),
        ("new_case", part, A[:5]),
        ("merge", b, [c]),
        ("rename", a, []),
    ]

    desk.activate(desk.forge_run(A, B[:3], B[3:], C))
    assert desk.check() == corrected
    assert [desk.case(each)["name"] for each in (a, part)] == ["榆泊案", "Part"]

    for correction in listed:
        desk.undo(correction)
    assert desk.documents() == before
    assert (desk.case(a)["name"], desk.case(part)["status"]) == (automatic, "empty")
    problem(desk.api.delete(f"/v1/corrections/{listed[0]['id']}"), 404, "correction_not_found")
    desk.check()


def test_corrections_steer_arrivals_and_the_next_run_leaves_those_there(desk):
    a, b, c = map(desk.case_of, ("a0", "b0", "c0"))
    desk.post("x0")
    desk.merge(b, c)
    desk.move(["x0"], a)
    desk.move(["a1"], None)
    assert desk.post("c20", "x1", report("a1") | {"id": "alike"}) == [b, a, None]
    desk.activate(desk.forge_run(A, B, [*C, "c20"], ["x0", "x1"]))
    assert (desk.case_of("c20"), desk.case_of("x1")) == (b, a)
    desk.undo(desk.corrections()[-1])
    assert desk.members(c) == [*C, "c20"]
    desk.check()


def test_undoing_an_earlier_correction_leaves_the_later_ones(desk):
    a, b, c = map(desk.case_of, ("a0", "b0", "c0"))
    first = desk.move(["a0", "a1"], b)
    desk.move(["a1"], c)
    desk.merge(c, b)
    desk.undo(first)
    assert (desk.case_of("a0"), desk.case_of("a1")) == (a, c)
    assert desk.documents()["a0"]["assignment"] == "assigned"
    desk.undo()
    assert (desk.members(b), desk.members(c)) == (B, ["a1", *C])
    desk.rename(a, "One")
    desk.rename(a, "Two")
    desk.undo()
    assert desk.case(a)["name"] == "One"
    assert desk.rename(a, None)["name"] in {report(each)["title"] for each in A}
    desk.check()


def test_undoing_a_new_case_also_lets_go_of_what_it_drew(desk):
    desk.post("x0")
    made = desk.split(["x0"])
    assert desk.post("x1") == [made]
    desk.undo()
    assert (desk.case(made)["status"], desk.case_of("x1")) == ("empty", None)


def test_a_case_made_before_any_run_outlasts_the_first(shared_site, api):
    desk = Desk(shared_site, api, A + B)
    made = desk.split(A[:2], name="Early")
    assert desk.post(report("a0", published_at="2025-01-01"), "a20", "b20") == [made, made, None]
    desk.activate(desk.forge_run([*A, "a20"], [*B, "b20"]))
    assert (desk.members(made), desk.case(made)["name"]) == ([*A, "a20"], "Early")
    desk.check()


def test_a_bad_correction_is_refused_by_name_and_changes_nothing(desk):
    api = desk.api
    a, b, c = map(desk.case_of, ("a0", "b0", "c0"))
    foreign = Desk.with_cases(desk.site, api, ids("x", 3)).case_of("x0")
    desk.merge(b, c)
    before = desk.documents(), desk.corrections(), desk.changes()
    merge, cases, moves = f"/v1/cases/{a}/merge", f"{desk.path}/cases", f"{desk.path}/moves"
    for path, body, status, code in [
        (merge, {"case_ids": [b, a]}, 422, "merge_with_itself"),
        (merge, {"case_ids": [b, foreign]}, 422, "case_in_other_corpus"),
        (merge, {"case_ids": [b, "nope"]}, 404, "case_not_found"),
        (merge, {"case_ids": [b, c]}, 409, "case_merged"),
        (merge, {"case_ids": []}, 422, "invalid_request"),
        (f"/v1/cases/{c}/merge", {"case_ids": [a]}, 409, "case_merged"),
        (cases, {"document_ids": ["a0", "x0"]}, 422, "unknown_documents"),
        (cases, {"document_ids": ["a0", "b0"], "from_case_id": a}, 422, "documents_not_in_case"),
        (cases, {"document_ids": []}, 422, "invalid_request"),
        (cases, {"document_ids": ["a0"], "name": " "}, 422, "invalid_request"),
        (moves, {"document_ids": ["a0"]}, 422, "invalid_request"),
        (moves, {"document_ids": ["a0"], "case_id": foreign}, 422, "case_in_other_corpus"),
        (moves, {"document_ids": ["a0"], "case_id": c}, 409, "case_merged"),
    ]:
        problem(api.post(path, json=body), status, code)
    refused = api.patch(f"/v1/cases/{c}", json={"name": "Late"})
    assert (refused.status_code, refused.json()["merged_into"]) == (409, b)
    assert (desk.documents(), desk.corrections(), desk.changes()) == before


def test_a_document_rewritten_since_its_move_is_placed_by_its_new_text_on_undo(desk):
    a, b, c = map(desk.case_of, ("a0", "b0", "c0"))
    desk.move(["a1", "a2"], c)
    assert desk.post(report("a1", like="b"), report("a2", published_at="2025-01-01")) == [c, c]
    desk.undo()
    assert (desk.case_of("a1"), desk.case_of("a2")) == (b, a)
    desk.check()


def test_a_correction_is_refused_once_its_reports_are_not_where_they_were_seen(desk):
    a, b = desk.case_of("a0"), desk.case_of("b0")
    desk.move(["a0"], b)
    desk.move(["a1"], None)
    for route, body in [("moves", {"case_id": a}), ("cases", {})]:
        for seen in [{"a0": a, "b1": b}, {"a1": a}, {"a2": None}]:
            late = body | {"document_ids": list(seen), "from_cases": seen}
            refusal = desk.api.post(f"{desk.path}/{route}", json=late)
            assert repr(min(seen)) in problem(refusal, 422, "documents_not_in_case")
    assert len(desk.corrections()) == 2
    desk.merge(desk.case_of("c0"), b)
    desk.move(["a0", "a1"], a, from_cases={"a0": b, "a1": None})
    assert desk.members(a) == A


def test_a_split_can_pin_both_sides_and_one_undo_frees_them(desk):
    a, before = desk.case_of("a0"), desk.documents()
    part = desk.split(A[:5], from_case_id=a, pin_rest=True)
    [split] = desk.corrections()
    assert split["document_ids"] == A[:5]
    assert list(desk.documents(pinned_by="move")) == A[:5]
    assert list(desk.documents(pinned_by="group")) == A[5:]
    why = desk.api.read(f"{desk.path}/explanations/a7")
    assert (why["reason"], why["correction_id"], why["confidence"]) == ("split", split["id"], 0.9)

    desk.undo(desk.move(["a7"], part))  # which finds its pins again
    desk.activate(desk.forge_run(A[:6], [*A[6:], *B], C))
    assert (desk.members(part), desk.members(a)) == (A[:5], A[5:])
    desk.undo(split)
    assert desk.documents() == before
    desk.check()
    lone = desk.api.post(f"{desk.path}/cases", json={"document_ids": ["a0"], "pin_rest": True})
    assert "from_case_id" in problem(lone, 422, "invalid_request")


def test_a_correction_says_which_reports_it_holds_and_where_they_would_be(desk):
    a, b, c = map(desk.case_of, ("a0", "b0", "c0"))
    desk.rename(b, "Second")
    desk.move(["a0", "a1"], b)
    desk.move(["a1", "a2", "a3"], None)
    desk.merge(b, c)
    desk.split(["a4"], from_case_id=a, pin_rest=True, name="Part")

    def effects(**filters):
        listed = desk.api.read_all(f"{desk.path}/corrections", effect=True, **filters)
        return [each["effect"] for each in listed]

    def origins(effect):
        return [
            (o["case_id"], o["count"], [r["id"] for r in o["reports"]]) for o in effect["origins"]
        ]

    assert [(e["case_name"], e["count"], e["pins_rest"], origins(e)) for e in effects()] == [
        ("Part", 1, True, [(a, 1, ["a4"])]),
        ("Second", 4, False, [(c, 4, C[:3])]),
        (None, 3, False, [(a, 2, ["a2", "a3"]), (b, 1, ["a1"])]),
        ("Second", 2, False, [(a, 1, ["a0"]), (None, 1, ["a1"])]),
        ("Second", 0, False, []),
    ]
    assert [origin["moved_again"] for origin in effects()[3]["origins"]] == [False, True]
    [merge] = effects(type="merge")
    assert merge["origins"][0]["reports"][0]["title"] == report("c0")["title"]
    assert "effect" not in desk.corrections()[0]
