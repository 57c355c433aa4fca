"""The score of found names, against one worked out by hand."""

from benchmarks.names import f1_by_type
from casetrace_models import Element


def test_f1_counts_each_sentences_set_and_no_name_of_one_character():
    true = [{Element("张波", "person"), Element("京", "place")}, {Element("盘锦", "place")}]
    found = [{Element("张波", "person"), Element("张国", "person")}, {Element("盘锦", "person")}]
    assert f1_by_type(true, found) == {"person": 0.5, "place": 0, "organization": 0}
