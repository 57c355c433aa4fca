import pytest

from casetrace.core.errors import Invalid
from casetrace.pairs.schemas import PairWrite

EXPECTED = [
    PairWrite(text_a="怎么还款", text_b="如何还钱", label=1),
    PairWrite(text_a="怎么还款", text_b="改密码", label=0),
]
FILES = {
    "atec.csv": "\ufeff1\t怎么还款\t如何还钱\t1\n2\t怎么还款\t改密码\t0\n",
    "bq.txt": "怎么还款\t如何还钱\t1\n怎么还款\t改密码\t0\n",
    "commas.csv": "怎么还款,如何还钱,1\n怎么还款,改密码,0\n",
    "label_first.tsv": "1\t怎么还款\t如何还钱\n0\t怎么还款\t改密码\n",
    "named.csv": "Label,Sentence2,Sentence1\n1.0,如何还钱,怎么还款\n0.0,改密码,怎么还款\n",
    "quora.csv": "id,question1,question2,is_duplicate\n"
    "7,怎么还款,如何还钱,1\n8,怎么还款,改密码,0\n",
    "other_names.csv": "left,right,same\n怎么还款,如何还钱,TRUE\n怎么还款,改密码,FALSE\n",
    "lines.jsonl": '{"text_a": "怎么还款", "text_b": "如何还钱", "label": 1}\n'
    '{"text_a": "怎么还款", "text_b": "改密码", "label": "0"}\n',
}


@pytest.mark.parametrize("name", FILES)
def test_pair_files_need_no_options(read, name):
    found = read(FILES[name], name, pairs=True)
    assert (found.items, found.skipped) == (EXPECTED, 0)


def test_quotes_and_commas_in_unquoted_tsv_are_text(read):
    found = read('"借呗,花呗\t还款\t1\n借呗,花呗"\t还款\t0\n', "in.tsv", pairs=True)
    assert [pair.text_a for pair in found.items] == ['"借呗,花呗', '借呗,花呗"']


def test_the_split_comes_from_a_column_or_else_the_name(read):
    by_name = read(FILES["bq.txt"], "bq.dev.tsv", pairs=True)
    assert {pair.split for pair in by_name.items} == {"dev"}
    assert "split dev" in by_name.warnings[0]
    by_column = read("q1,q2,label,split\na,b,1,Valid\na,c,0,\n", "test.csv", pairs=True)
    assert [pair.split for pair in by_column.items] == ["dev", "train"]


def test_the_split_column_can_be_ignored(read):
    found = read("q1,q2,label,split\na,b,1,test\n", pairs=True, columns={"split": None})
    assert found.items[0].split == "train"


def test_bad_pairs_are_skipped_with_their_reasons(read):
    found = read("q1,q2,label,split\na,b,1\na,,1\na,b,2\na,b,1,soon\n", pairs=True)
    assert [(problem.row, problem.reason.split(":")[0]) for problem in found.problems] == [
        (3, "text_b"),
        (4, "label"),
        (5, "split"),
    ]


def test_another_layout_needs_columns(read):
    content = "7\t0\t怎么还款\t银行\t改密码\n"
    with pytest.raises(Invalid, match="positions in `columns`"):
        read(content, pairs=True)
    found = read(content, pairs=True, columns={"text_a": 3, "text_b": "5", "label": 2})
    assert found.items == EXPECTED[1:]


def test_an_index_is_not_taken_for_a_missing_text(read):
    with pytest.raises(Invalid, match="two texts"):
        read("1\t\t如何还钱\t1\n2\t\t改密码\t0\n", pairs=True)
