"""The words of a text, and a corpus's own stop words and user words."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from casetrace_models import Element
from casetrace_models.features.extractor import Extractor
from tests.support.reading import read

FRAGMENTS = [
    *"王孙刘某案罪东文的说#@，。 .-'😀",
    *["海洋", "刘强", "仓库", "火災", "公司", "杭州市", "涉嫌", "微博", "Ferry", "de", "1,000"],
]
texts = st.lists(st.sampled_from(FRAGMENTS) | st.characters(), max_size=30).map("".join)
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=200)


def words(text, **lists):
    return read(text, **lists).words


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("记者了解到，仓库的火灾已经扑灭了。", "仓库 火灾 扑灭"),
        ("倉庫發生火災，消防員趕到現場", "仓库 发生 火灾 消防员 赶到 现场"),
        ("他的枪", "枪"),
        ("The ferry's captain wasn't hurt", "ferry captain hurt"),
        ("ＭＵ５７３５航班和iPhone手机", "mu5735 航班 iphone 手机"),
        ("Metro-North, 7.2 and 10,000", "metro-north 7.2 10000"),
        ("Lac-Mégantic lac-megantic", "lac-megantic lac-megantic"),
        ("Метеорит упал", "метеорит упал"),
        ("这条微博冲上热搜", "冲上"),
        ("#CorvaleFerry sinks", "corvaleferry corvale ferry sinks"),
        ("#仓库火灾#", "仓库 火灾"),
        ("😀🎉 https://example.com !!!", ""),
        ("x" * 41, ""),
        ("そうこでかさいがおきました", ""),
    ],
)
def test_words(text, expected):
    assert words(text) == expected.split()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("RT @desk: ferry sinks via @wire", "ferry sinks"),
        ("El terremoto de la costa que más duele", "terremoto costa duele"),
        ("Il ponte della città nell'acqua", "ponte citta acqua"),
        ("L'explosion dans une usine", "explosion usine"),
        ("Não há fogo na boate", "fogo boate"),
        ("Ang baha sa mga kalsada ng bayan", "baha kalsada bayan"),
        ("Dan saw his son come to San Marcos", "dan saw son come san marcos"),
    ],
)
def test_function_words_of_other_languages_go_and_english_look_alikes_stay(text, expected):
    assert words(text) == expected.split()


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ("江歌案二审", "江歌"),
        ("江歌案发生在东京", "江歌"),
        ("于欢案宣判", "于欢"),
        ("保姆纵火案", "纵火"),
        ("公布方案", "方案"),
        ("这个案件", "案件"),
        ("杭州市下雨", "杭州"),
    ],
)
def test_an_ending_does_not_hide_a_word(text, word):
    assert word in words(text)


class TestOwnLists:
    @pytest.mark.parametrize(
        "word", ["青浦云仓", "node.js", "covid-19", "c++", "new corvale", "g7峰会", "江歌案"]
    )
    def test_a_user_word_stays_whole_and_is_an_element(self, word):
        tokens = read(f"仓库{word}火灾", user_words=[word.upper()])
        assert tokens.words == ["仓库", word, "火灾"]
        assert word in [element.text for element in tokens.elements]

    def test_lists_are_folded_like_the_text(self):
        found = words(
            "青浦云仓火灾 ferry", user_words=["青浦雲倉"], stop_words=["火災", "ＦＥＲＲＹ"]
        )
        assert found == ["青浦云仓"]

    def test_the_longest_user_word_wins(self):
        assert words("青浦云仓", user_words=["青浦", "青浦云仓"]) == ["青浦云仓"]

    def test_a_listed_word_is_not_found_inside_another(self):
        assert words("artist smart art", stop_words=["art"]) == ["artist", "smart"]

    def test_a_user_word_overrules_a_built_in_stop_word(self):
        assert words("UN envoy") == ["envoy"]
        assert words("UN envoy", user_words=["UN"]) == ["un", "envoy"]

    def test_a_stop_word_goes_though_jieba_would_cut_it(self):
        assert words("青浦晨报讯仓库火灾", stop_words=["青浦晨报讯"]) == ["仓库", "火灾"]

    def test_a_stop_word_is_no_element(self):
        tokens = read("#每日快讯# 杭州市和宁波", stop_words=["杭州", "每日快讯"])
        assert tokens.elements == [Element("宁波", "place")]

    def test_blank_entries_change_nothing(self):
        assert words("仓库 fire", user_words=["", " "], stop_words=["", " "]) == ["仓库", "fire"]

    def test_one_tokenizer_does_not_teach_another(self):
        assert words("仓库火灾", user_words=["仓库火灾"]) == ["仓库火灾"]
        assert words("仓库火灾") == ["仓库", "火灾"]


@seeded
@given(texts)
def test_no_word_or_element_is_blank_or_a_sentence(text):
    tokens = read(text)
    assert all(word.split() == [word] and len(word) <= 40 for word in tokens.words)
    assert all(element.text.strip() for element in tokens.elements)
    assert len(set(tokens.elements)) == len(tokens.elements)


@seeded
@given(texts, texts)
def test_what_was_read_before_changes_nothing(earlier, text):
    assert Extractor()([("", earlier), ("", text)])[1:] == Extractor()([("", text)])
