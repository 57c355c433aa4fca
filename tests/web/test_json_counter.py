import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from casetrace.core.errors import LimitExceeded, TooLarge
from casetrace.core.settings import Settings
from casetrace.web.json_counter import JsonCounter

texts = st.text('\\",{}[]a案', max_size=6)
values = st.recursive(
    texts | st.floats(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(texts, inner, max_size=3),
    max_leaves=8,
)
THREE = Settings(max_request_documents=3, max_request_pairs=3)


def feed(body, size, limits):
    counter = JsonCounter(limits)
    for start in range(0, len(body), size):
        counter.feed(body[start : start + size])


@settings(derandomize=True, database=None, deadline=None, max_examples=150)
@given(
    st.lists(values, min_size=4, max_size=4),
    st.sampled_from(["documents", "pairs"]),
    st.integers(1, 9),
)
def test_a_batch_is_counted_exactly_wherever_its_chunks_end(items, kind, size):
    feed(json.dumps({kind: items[:3]}, ensure_ascii=False).encode(), size, THREE)
    with pytest.raises(LimitExceeded, match=f"4 {kind} or more"):
        feed(json.dumps({kind: items}, indent=1).encode(), size, THREE)


def test_objects_count_wherever_they_are_but_numbers_and_brackets_in_a_text_do_not():
    limits = Settings(max_body_objects=100)
    feed(
        json.dumps({"documents": [{"text": "[a], {b}, " * 100, "a": [0] * 999}]}).encode(),
        64,
        limits,
    )
    with pytest.raises(TooLarge, match="CASETRACE_MAX_BODY_OBJECTS"):
        feed(json.dumps({"documents": [{"metadata": {"a": [[]] * 100}}]}).encode(), 64, limits)
    with pytest.raises(TooLarge):
        feed(json.dumps(["∀", *[{}] * 100], ensure_ascii=False).encode("utf-16"), 64, limits)
