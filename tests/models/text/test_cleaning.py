"""What is removed from a text, and which spellings are folded together."""

import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from casetrace_models.text.cleaning import clean, fold, normalize, strip_markup, without_accents


@pytest.mark.parametrize(
    ("raw", "cleaned"),
    [
        ("<p>仓库</p><p>火灾</p>", "仓库 火灾"),
        ('仓<b class="x">库</b>火灾<br/>', "仓库火灾"),
        ("<script>if (a < b) run()</script>ferry<style>p {}</style><!-- note -->", "ferry"),
        ("Fish &amp; chips&nbsp;&#x706b;", "Fish & chips 火"),
        ("3 < 5 and 7 > 6", "3 < 5 and 7 > 6"),
        ("火灾http://t.cn/A6x9现场", "火灾 现场"),
        ("see HTTPS://example.com/a?b=1 or www.example.com now", "see or now"),
        ("@harbor_watch: ferry sinks", "ferry sinks"),
        ("回复@青浦小张：仓库着火", "仓库着火"),
        ("＠青浦小张 仓库着火", "仓库着火"),
        ("太惨了[泪][doge][允悲]", "太惨了"),
        ("判决书[2024]第3号", "判决书[2024]第3号"),
        ("ＡＢＣ１２３，（火灾）\u3000！", "ABC123,(火灾) !"),
        ("倉庫發生火災", "仓库发生火灾"),
        ("仓\u200b库\ufeff", "仓库"),
        ("a\x00b\ud800c", "a b c"),
        ("  one \n\t two ", "one two"),
    ],
)
def test_clean(raw, cleaned):
    assert clean(raw) == cleaned


def test_a_repost_chain_keeps_what_it_quotes():
    assert clean("太可怕//@小张:仓库着火//@Li_Lei：消防员到了") == "太可怕 仓库着火 消防员到了"


@pytest.mark.parametrize("stamp", ["转发微博", "轉發微博", "Repost", "转发微博//@小张:转发微博"])
def test_a_bare_repost_says_nothing(stamp):
    assert clean(stamp) == ""


def test_a_mention_that_runs_into_a_sentence_does_not_swallow_it():
    sentence = "青浦物流仓库昨夜发生火灾消防员已赶到现场"
    assert clean(f"@news{sentence}") == sentence


def test_stripping_markup_keeps_the_script_and_the_widths():
    assert strip_markup("<b>倉庫</b>，火災") == "倉庫，火災"


def test_only_fold_lowers_the_case():
    assert (normalize("Ｆerry 臺灣"), fold("Ｆerry 臺灣")) == ("Ferry 台湾", "ferry 台湾")


def test_only_latin_letters_lose_their_accents():
    assert without_accents("Mégantic São") == "Megantic Sao"
    assert without_accents("край ガス 한국") == "край ガス 한국"


@settings(derandomize=True, database=None, deadline=None, max_examples=200)
@given(st.text("，：；！？（）％…\u3000\xa0Ａ１ﬁ①e\u0301火 a"))
def test_the_shortcut_for_common_forms_is_nfkc(text):
    assert normalize(text) == unicodedata.normalize("NFKC", text)


@settings(derandomize=True, database=None, deadline=None, max_examples=200)
@given(st.text(st.characters(exclude_categories=()) | st.sampled_from("<>&#;@[]/\x00\ud800")))
def test_any_text_comes_out_printable_as_utf8_and_singly_spaced(text):
    cleaned = clean(text)
    assert b"\x00" not in cleaned.encode("utf-8")
    assert cleaned == " ".join(cleaned.split())
