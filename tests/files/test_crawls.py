"""Files in the layouts of real crawlers. All texts and names are invented."""

import json
from pathlib import Path

import pytest

from casetrace.core.errors import Invalid
from tests.support.files import zipped

BLAST = "临江宏达化工厂储罐区昨夜爆炸，三人受伤，周边居民已经疏散。"
COACH = "云岭高速隧道口一辆旅游大巴侧翻，十二名游客受伤，道路封闭。"
MINE = "北塬永兴煤矿发生透水事故，九名矿工被困，排水泵正在抽水。"
FERRY = "The ferry Seagull ran aground off South Isle in fog."
MORNING = "2025-03-14T01:30:00+00:00"


def crawl(name):
    return Path(__file__).with_name("crawls").joinpath(name).read_bytes()


def fields(document, names):
    found = {name: getattr(document, name) for name in names}
    if found.get("published_at"):
        found["published_at"] = found["published_at"].isoformat()
    return found


def values(reader, name):
    return [fields(document, [name])[name] for document in reader.items]


FIRST_DOCUMENTS = {
    "xhs.json": {"id": "n0", "title": "吓死我了", "text": BLAST, "published_at": MORNING},
    "news-please.jsonl": {
        **{"text": FERRY, "source": "example.com", "author": "Desk One", "published_at": MORNING}
    },
    "newsapi.json": {"text": FERRY, "source": "Harbor Post", "published_at": MORNING},
    "mongoexport.jsonl": {"id": "0" * 24, "published_at": MORNING, "user_metadata": {}},
    "scrapy-lists.json": {"title": "Ferry aground", "text": f"{FERRY}\nMore follows."},
    "feed.xml": {"id": "g0", "text": FERRY, "source": "Harbor Post", "url": None},
    "comments.csv": {"text": "希望大家都平安无事", "author": "爱吃橘子的小猫", "comment_of": None},
    "douyin.csv": {"id": "7300000000000000000", "url": "https://example.com/0"},
    "twint-zone.csv": {"published_at": "2025-03-15T00:21:56+00:00", "author": "desk"},
}


@pytest.mark.parametrize("name", FIRST_DOCUMENTS)
def test_a_crawlers_file_is_read_whole_with_no_options(read, name):
    found, expected = read(crawl(name), name), FIRST_DOCUMENTS[name]
    assert fields(found.items[0], expected) == expected
    assert (len(set(values(found, "id"))), found.skipped, found.warnings) == (3, 0, [])


def test_dates_as_pages_show_them(read):
    found = read(crawl("dates.csv"))
    expected = ["14T12:00:00", "14T14:05:00", "14T17:05:00", "14T01:30:00", "15T00:21:56"]
    assert values(found, "published_at") == [f"2025-03-{each}+00:00" for each in expected]
    assert (values(found, "source")[3], found.warnings) == ("临江日报", [])


@pytest.mark.parametrize(
    ("zone", "hour", "warning"),
    [
        *((zone, "14", "") for zone in ("-0500", "-05:00", "-500.0", "-5", "UTC-5", "EST")),
        ("America/Chicago", "14", ""),
        ("UTC", "09", ""),
        ("CST", "01", ""),
        ("Mars/Olympus", "01", "zone is unknown"),
    ],
)
def test_a_zone_in_its_own_column(read, zone, hour, warning):
    found = read(f"text,date,timezone\nfire,2025-03-14 09:30,{zone}\nfire,{MORNING},{zone}\n")
    assert values(found, "published_at") == [f"2025-03-14T{hour}:30:00+00:00", MORNING]
    assert [warning in each for each in found.warnings] == [True] * bool(warning)


def test_cst_is_the_corpuss_zone_with_a_warning(read):
    found = read("text,date\nfire,Fri Mar 14 09:30:00 CST 2025\n")
    assert values(found, "published_at") == [MORNING]
    assert "was read as Asia/Shanghai" in found.warnings[0]


# Each header, a row, and what that row gives.
LAYOUTS = {
    "xhs": (
        "note_id,title,desc,video_url,time,nickname,liked_count,comment_count,share_count,note_url",
        f"n1,快看,{BLAST},https://v/1,1741915800000,小李,10万+,2243,2.9万,https://x/1",
        {
            "url": "https://x/1",
            "comment_of": None,
            "engagement": {"reposts": 29_000, "comments": 2243, "likes": 100_000},
        },
    ),
    "bilibili": (
        "video_id,title,desc,create_time,liked_count,video_play_count,video_comment,video_url",
        f"n1,快看,{BLAST},1741915800,56,3648,81,https://b/1",
        {"url": "https://b/1", "engagement": {"comments": 81, "likes": 56, "views": 3648}},
    ),
    "weibo, whose create_time is late": (
        "note_id,content,create_time,create_date_time,shared_count",
        f"n1,{BLAST},1741944600,2025-03-14 09:30:00+08:00,None",
        {"engagement": None},
    ),
    "zhihu": (
        "content_id,content_text,content_url,question_id,title,desc,created_time,user_nickname",
        f"n1,{BLAST},https://z/1,66,如何看待,临江宏达,1741915800,小李",
        {"url": "https://z/1", "author": "小李", "comment_of": None},
    ),
    "MediaCrawler's comments": (
        "id,comment_id,create_time,aweme_id,content,parent_comment_id,like_count",
        f"1,n1,1741915800,73,{BLAST},0,15",
        {"comment_of": "73", "engagement": {"likes": 15}},
    ),
    "comments that name no post": (
        "序号,上级评论ID,评论ID,评论内容,评论时间",
        f"1,0,n1,{BLAST},2025-03-14 09:30",
        {"comment_of": None},
    ),
    "weibo-crawler": (
        "id,正文,日期,工具,点赞数,完整日期,源微博id,源微博正文",
        f"n1\t,{BLAST},2025-03-14,iPhone客户端,5,2025-03-14 09:30:00,51\t,{COACH}",
        {"repost_of": "51", "source": None},
    ),
    "a client as the source": (
        "微博id,微博正文,发布时间,来源",
        f"n1,{BLAST},2025-03-14 09:30,HUAWEI Mate 60",
        {"source": None, "user_metadata": {"来源": "HUAWEI Mate 60"}},
    ),
    "a publisher's app": (
        "编号,内容,时间,来源",
        f"n1,{BLAST},2025-03-14 09:30,临江日报客户端",
        {"source": "临江日报客户端"},
    ),
    "pandas, with objects and lists in cells": (
        ",id,source,authors,content,publishedAt",
        f"""0,n1,"{{'id': None, 'name': '晚报'}}","['甲', '乙']",['{BLAST}'],20250314T013000Z""",
        {"source": "晚报", "author": "甲, 乙"},
    ),
    "a page's class names": (
        "id,content,time,text",
        f"n1,{BLAST},2025-03-14 09:30,赞",
        {"user_metadata": {"text": "赞"}},
    ),
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_columns_as_crawlers_name_them(read, name):
    header, row, expected = LAYOUTS[name]
    expected = expected | {"id": "n1", "text": BLAST, "published_at": MORNING}
    found = read(f"{header}\n{row}\n")
    assert (fields(found.items[0], expected), found.warnings) == (expected, [])


def test_counts_stay_in_the_metadata(read):
    [document] = read(f"正文,转发数,评论,点赞数\n{BLAST},1.2万,3,赞\n").items
    assert document.engagement == {"reposts": 12_000, "comments": 3}
    assert document.user_metadata == {"转发数": "1.2万", "评论": "3", "点赞数": "赞"}


def test_rows_that_share_a_posts_id_are_its_comments_unless_the_user_says_no(read):
    content = "id,weibo_id,text\n1,51,真的假的\n2,51,已经辟谣了\n"
    found = read(content)
    assert (values(found, "comment_of"), values(found, "id")) == (["51", "51"], ["1", "2"])
    assert "taken for comments" in found.warnings[0]
    assert values(read(content, columns={"comment_of": None}), "comment_of") == [None, None]


def test_nested_values_are_reached_by_name_or_by_path(read):
    post = {
        "mblogid": "Lq",
        "content": BLAST,
        "source": "我的小尾巴",
        "user": {"_id": "7", "nick_name": "小李", "description": MINE * 3},
        "retweeted_status": {"id": 51, "text": COACH},
        "comments": [{"text": MINE}, {"text": FERRY}],
    }
    content = json.dumps({"hits": {"hits": [{"_id": "e1", "_source": post}]}})
    expected = {"id": "e1", "text": BLAST, "author": "小李", "source": None, "repost_of": "51"}
    [document] = read(content, "in.json").items
    assert fields(document, expected) == expected
    assert document.user_metadata["user"] == post["user"]
    chosen = {"title": "_source.retweeted_status.text", "id": "user._id"}
    [document] = read(content, "in.json", columns=chosen).items
    assert (document.id, document.title) == ("7", COACH)


def test_another_array_with_text_is_reported_and_can_be_chosen(read):
    posts, notes = [{"id": 1, "content": BLAST * 2}], [{"by": "小李", "body": COACH}]
    content = json.dumps({"posts": posts, "notes": notes})
    found = read(content, "in.json")
    assert values(found, "text") == [BLAST * 2]
    assert "'notes'" in found.warnings[0]
    assert values(read(content, "in.json", columns={"text": "notes.body"}), "text") == [COACH]


def test_records_are_found_in_an_object_too_large_to_hold(read):
    users = [{"name": f"user {number}"} for number in range(300)]
    records = [{"id": n, "text": f"{BLAST} {n}" * 500, "x": float("nan")} for n in range(60)]
    content = json.dumps({"users": users, "data": {"list": records}, "ok": 1})
    assert len(content) > 2**22
    found = read(content, "in.json")
    assert (values(found, "text"), found.warnings) == ([each["text"] for each in records], [])


@pytest.mark.parametrize("name", ["in.json", "in.csv"])
def test_every_format_finds_a_body_that_has_a_new_name(read, name):
    rows = [{"title": "快讯", "详情": text, "热词": "突发"} for text in (BLAST, COACH)]
    table = "".join(",".join(each) + "\n" for each in (rows[0], *(row.values() for row in rows)))
    found = read(json.dumps(rows) if name == "in.json" else table, name)
    assert values(found, "text") == [BLAST, COACH]
    assert "'详情' was taken" in found.warnings[0]


def test_an_empty_body_gives_way_to_the_description_also_under_a_late_name(read):
    records = [{"content": BLAST, "description": "爆炸"}] * 300
    records += [{"content": None, "description": COACH}, {"maintext": MINE, "pubDate": MORNING}]
    found = read(json.dumps(records), "in.json")
    assert values(found, "text")[-3:] == [BLAST, COACH, MINE]
    assert values(found, "published_at")[-1] == MORNING


@pytest.mark.parametrize(
    ("field", "first", "second"),
    [
        ("published_at", "2025-03-14 09:30", "1741915800"),
        ("id", "5086630000000001", "5086630000000002"),
    ],
)
def test_what_looks_like_a_field_and_is_left_over_is_reported(read, field, first, second):
    content = (
        f"text,其他,crawled,user_id\n{BLAST},{first},{MORNING},1\n{COACH},{second},{MORNING},2\n"
    )
    [warning] = read(content).warnings
    assert f'{{"{field}": "其他"}}' in warning
    assert read(content, columns={field: None}).warnings == []


def test_prose_that_is_left_over_beside_a_title_is_reported(read):
    found = read(json.dumps([{"title": "快讯", "甲": BLAST, "乙": COACH}]), "in.json")
    assert values(found, "text") == [None]
    assert '{"text": "甲"}' in found.warnings[0]


@pytest.mark.parametrize(
    "content",
    [
        "序号,网名,地区\n1,爱吃橘子的小猫,临江\n2,山间清风明月,云岭\n",
        "序号,发言账号,甲,乙\n1,爱吃橘子的小猫咪咪,好,赞\n2,山间清风明月夜,好,赞\n",
        '[{"status": "ok", "sn": "a1"}, {"status": "ok", "sn": "a2"}]',
    ],
)
def test_ids_and_nicknames_are_neither_taken_nor_suggested_for_the_text(read, content):
    with pytest.raises(Invalid, match=r'such as \{"text": "its name"\}'):
        read(content)


@pytest.mark.parametrize("padded", [False, True], ids=["as written", "as Excel saves it"])
@pytest.mark.parametrize(
    ("name", "ids", "last_date"),
    [
        ("layout-changes.csv", ["410", "411", "412", "413", "414"], "2025-03-14T16:00"),
        ("header-one-short.csv", [f"510000000000000{n}" for n in range(3)], "2025-03-16T01:30"),
    ],
)
def test_rows_in_another_layout_are_matched_to_the_header(read, name, ids, last_date, padded):
    lines = crawl(name).decode().splitlines()
    width = max(line.count(",") for line in lines)
    found = read("\n".join(line + "," * (width - line.count(",")) * padded for line in lines))
    assert values(found, "id") == ids
    assert values(found, "text")[2].startswith("北塬永兴煤矿")
    assert values(found, "published_at")[-1].startswith(last_date)
    assert ["3 rows" in warning for warning in found.warnings] == [True]


def test_rows_that_lack_the_first_columns_are_matched_too(read):
    header, whole = "用户id,昵称,id,正文,日期,点赞数", f"7,示例日报,410,{BLAST},2025-03-14,1"
    found = read(f"{header}\n{whole}\n411,{COACH},2025-03-14,2\n")
    assert (values(found, "id"), values(found, "text")) == (["410", "411"], [BLAST, COACH])


def test_odd_cells_do_not_shift_a_row(read):
    rows = [f"1,{BLAST},未知,2025-03-20,3", f"2,{COACH},,2025-03-20,", "3,好,,,"]
    rows += ["4,Fire, then flood,2025-03-14,2025-03-20,1", "5,toll 1,200,2025-03-14,2025-03-20,1"]
    found = read("\n".join(["id,正文,日期,抓取时间,点赞数", *rows]))
    assert values(found, "text") == [BLAST, COACH, "好"]
    assert values(found, "published_at") == [None] * 3
    assert [problem.row for problem in found.problems] == [5, 6]


def test_a_row_whose_date_fits_is_still_checked_for_its_text(read):
    rows = [f"2025-03-14,{BLAST},小李", f"2025-03-14,路人甲,{COACH}", f"2025-03-14,{MINE},路人甲"]
    found = read("\n".join(["发布时间,正文,昵称", *rows]))
    assert values(found, "text") == [BLAST, COACH, MINE]
    swapped = read(f"昵称,正文,日期\n小李,{BLAST},2025-03-14\n{COACH},路人甲,2025-03-14\n")
    assert (values(swapped, "text"), swapped.problems[0].row) == ([BLAST], 3)


@pytest.mark.parametrize(
    "lines",
    [
        [BLAST, "求大家帮忙,转发,评论,点赞", COACH],
        ["1,200 people fled the fire", "3,500 homes lost power"],
        ["2025-03-14, a ferry ran aground", "2025-03-15, a mine flooded"],
        ["3月14日,江北区发生车祸,两人受伤。", "3月15日,法院一审宣判,王某获刑五年。"],
    ],
)
def test_prose_with_commas_is_no_table(read, lines):
    assert values(read("\n".join(lines), "in.txt"), "text") == lines


@pytest.mark.parametrize(
    ("source", "is_kept"),
    [
        *(
            (each, False)
            for each in ("iPhone客户端", "iPhone 13 Pro", "小米手机", "iQOO Neo9", "来自广东")
        ),
        *(
            (each, True)
            for each in ("Novaya Gazeta", "Android Authority", "华为官网", "来自新华社")
        ),
    ],
)
def test_a_phone_is_no_source_but_a_publisher_with_its_name_is(read, source, is_kept):
    assert values(read(f"text,来源\n{BLAST},{source}\n"), "source") == [source if is_kept else None]


def test_articles_that_name_their_thread_are_no_comments(read):
    found = read(f"news_id,title,content,comment_id\nn1,爆炸,{BLAST},t1\nn2,侧翻,{COACH},t2\n")
    assert (values(found, "id"), values(found, "comment_of")) == (["n1", "n2"], [None, None])


def test_a_last_row_that_lacks_cells_and_its_line_end_is_cut(read):
    found = read(f"text,date,likes\n{BLAST},{MORNING},1\n{COACH},{MORNING},2\n{MINE},2025-03-1")
    assert (values(found, "text"), found.problems[0].row) == ([BLAST, COACH], 4)


@pytest.mark.parametrize("then", [b"", b"\n"])
def test_a_crawler_may_go_on_after_half_a_character(read, then):
    content = f"{LINES[0]}\n{LINES[1]}".encode()[:-6] + then + f"{LINES[2]}\n".encode()
    found = read(content, "in.jsonl")
    assert (values(found, "text"), found.skipped) == ([BLAST, MINE], 1)


def test_a_feeds_own_element_can_be_the_text(read):
    item = f"<item><title>爆炸</title><site:story>{BLAST}</site:story></item>"
    found = read(f'<rss xmlns:site="urn:site"><channel>{item}</channel></rss>', "in.xml")
    assert values(found, "text") == [BLAST]


def test_a_second_header_holds_for_the_rows_below_it(read):
    found = read(f"正文,日期\n{BLAST},2025-03-14\n作者,发布时间,内容\n小李,{MORNING},{COACH}\n")
    assert (values(found, "text"), values(found, "author")) == ([BLAST, COACH], [None, "小李"])
    assert values(found, "published_at")[1] == MORNING


def test_rows_that_become_one_document_and_differ_in_prose_are_reported(read):
    found = read(f"id,正文,评论内容\n1,{BLAST},{COACH}\n1,{BLAST},{MINE}\n")
    assert (found.replaced, values(found, "comment_of")) == ({0}, [None, None])
    assert "differ in the prose of '评论内容'" in found.warnings[0]


@pytest.mark.parametrize("separator", ["\t", ",", "|"])
def test_a_table_with_no_header_is_no_plain_text(read, separator):
    rows = [separator.join((str(number), text)) for number, text in enumerate((BLAST, COACH, MINE))]
    assert values(read("\n".join(rows), "in.txt"), "text") == [BLAST, COACH, MINE]


RECORDS = [
    {"title": title, "text": text}
    for title, text in zip("甲乙丙", (BLAST, COACH, MINE), strict=True)
]
LINES = [json.dumps(record, ensure_ascii=False) for record in RECORDS]
ITEMS = "".join(
    f"<item><title>{t}</title><description>{x}</description></item>"
    for t, x in map(dict.values, RECORDS)
)
WHOLE = {
    "scrapy.json": "[\n" + ",\n".join(LINES) + "\n]",
    "one-line.json": json.dumps({"data": RECORDS}),
    "indented.json": json.dumps({"data": {"list": RECORDS}}, indent=2, ensure_ascii=False),
    "lines.jsonl": "\n".join(LINES),
    "feed.xml": f"<rss><channel>{ITEMS}</channel></rss>",
    "quoted.csv": "title,text\n" + "\n".join(f'{t},"{x}"' for t, x in map(dict.values, RECORDS)),
}


@pytest.mark.parametrize("encoding", ["utf-8", "gb18030"])
@pytest.mark.parametrize("name", WHOLE)
def test_a_file_that_is_cut_anywhere_in_its_last_record_keeps_the_others(read, name, encoding):
    content = WHOLE[name].encode(encoding)
    last = MINE.encode(encoding) if MINE in WHOLE[name] else json.dumps(MINE)[1:-1].encode()
    start = content.index(last)
    for end in range(start + 1, start + len(last), 5):
        found = read(content[:end], name)
        assert values(found, "text") == [BLAST, COACH], end
        assert [problem.reason for problem in found.problems] == [
            "The file ends in the middle of this row."
        ]
        assert any("cut off" in warning for warning in found.warnings)


@pytest.mark.parametrize(
    ("content", "skipped"),
    [
        ("[\n{0},\n{1},\n{2}", 0),
        ("[\n{0},\n{1},\n{2},\n", 0),
        ("[\n{0},\n{1},\n{2},\n]", 0),
        ("[\n,\n{0},\n,\n{1},\n{2}]", 0),
        ("[\n{0},\n{1}[\n{2}\n]", 0),
        ('[\n{0},\n{{"title": "半[\n{1},\n{2}\n]', 1),
        ('[\n{0},\n{{"title": }},\n{1},\n{2}\n]', 1),
    ],
)
def test_a_crawler_that_was_stopped_loses_no_whole_record(read, content, skipped):
    found = read(content.format(*LINES), "in.json")
    assert (values(found, "text"), found.skipped) == ([BLAST, COACH, MINE], skipped)
    assert found.warnings


@pytest.mark.parametrize("encoding", [None, "gbk"])
def test_the_euro_of_chinese_windows(read, encoding):
    texts = [f"{BLAST}损失€5万", "€", "亐"]  # whose second byte is the euro's
    content = b"\x80".join(
        part.encode("gbk") for part in "\n".join(["正文", *texts, ""]).split("€")
    )
    assert values(read(content, encoding=encoding), "text") == texts


ATOM = f"""<?xml version="1.0" encoding="GB2312"?><!-- made today -->
<feed xmlns="http://www.w3.org/2005/Atom"><title>临江日报</title>
<entry><id>tag:1</id><title>爆炸 &amp; 疏散</title><link href="https://example.com/1"/>
<author><name>小李</name></author><updated>2025-03-14T09:30:00</updated>
<summary>爆炸</summary><content type="html"><![CDATA[<p>{BLAST}</p>]]></content></entry></feed>"""


@pytest.mark.parametrize("encoding", ["gbk", "utf-8-sig", "utf-16"])
def test_an_atom_feed_is_read_whatever_encoding_it_declares(read, encoding):
    expected = {
        **{"id": "tag:1", "title": "爆炸 & 疏散", "text": f"<p>{BLAST}</p>", "author": "小李"},
        **{"url": "https://example.com/1", "source": "临江日报", "published_at": MORNING},
    }
    [document] = read(ATOM.encode(encoding), "feed").items
    assert fields(document, expected) == expected


def test_each_file_of_a_zip_has_its_own_columns_and_none_overwrites_another(read, xlsx):
    members = {
        "1.csv": f"编号,正文\n1,{BLAST}\n2,\n".encode("gbk"),
        "2.xlsx": xlsx(Posts=[["编号", "内容"], [1, COACH]]),
        "comments.json": json.dumps([{"comment_id": "c", "note_id": "1", "content": "愿平安"}]),
        "creators.csv": "user_id,nickname,desc,fans\n7,小李,分享日常生活,1千+\n",
        "README.txt": "Three posts.",
    }
    found = read(zipped(members), "crawl.zip")
    assert values(found, "text") == [BLAST, COACH, "愿平安"]
    assert (len(set(values(found, "id"))), values(found, "comment_of")[2]) == (3, "1")
    assert [(each.row, each.reason[:6]) for each in found.problems] == [(3, "1.csv:")]
    for told in ("another file gives", "accounts, not posts", "README.txt"):
        assert sum(told in warning for warning in found.warnings) == 1


@pytest.mark.parametrize("prefix", ["", "NEWS-2025-0000"])
def test_in_a_zip_the_first_posts_keep_the_ids_that_other_files_have_too(read, prefix):
    def numbered(header, *rows):
        return header + "".join(f"\n{prefix}{n},{row}" for n, row in enumerate(rows, 1))

    members = {
        "comments.csv": numbered(
            "comment_id,post_id,content", f"{prefix}2,愿平安", f"{prefix}2,加油"
        ),
        "posts.csv": numbered("id,text", BLAST, COACH),
        "posts2.csv": numbered("id,text", MINE, FERRY),
    }
    found = read(zipped(members), "crawl.zip")
    texts = {document.id: document.text for document in found.items}
    assert (len(texts), texts[found.items[0].comment_of]) == (6, COACH)


def test_a_search_hits_highlights_are_no_documents(read):
    hits = [
        {"_source": {"text": text}, "highlight": {"text": [text[:9]]}} for text in (BLAST, MINE)
    ]
    assert values(read(json.dumps(hits), "in.json"), "text") == [BLAST, MINE]


@pytest.mark.parametrize(
    "content", [f"标题 正文\n爆炸 {BLAST}\n", f"{BLAST}\n发布时间：昨天\n作者：小李\n来源：晚报\n"]
)
def test_plain_text_that_looks_like_records_is_reported(read, content):
    assert "each line is read as a document" in read(content, "in.txt").warnings[0]
