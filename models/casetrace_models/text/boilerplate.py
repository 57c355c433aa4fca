"""Removes what sites, apps and bots are known to add to a text. A corpus's own is learned apart."""

import re

import rjieba

from casetrace_models.text.cleaning import HAN

_OUTLET = (
    rf"[{HAN}A-Za-z0-9·]{{0,12}}(?:新闻|网|[日晚时早晨商周京快]报|都市报|青年报|频道|客户端|在线|财经|资讯|头条"
    "|卫视|电视台|网站|之家|融媒|新浪|搜狐|网易|腾讯|知乎|百度百科|百家号|哔哩哔哩|新华社|央视|bilibili)"
)
_ENGLISH_OUTLET = (
    r"(?:[A-Z][\w.&']* ){0,4}(?:News|Times|Post|Journal|Herald|Tribune|Guardian|Telegraph|Gazette"
    r"|Independent|Observer|Chronicle|Press|Daily|Mail|Online|Reuters|Bloomberg|Xinhua|Jazeera"
    r"|YouTube|AP|AFP|BBC|CNN|CNBC|NPR|WSJ)(?:\.com)?"
)
# A hyphen and 网 alone could be a headline's own: 三地收网, 嫌犯落网.
_SITE_SUFFIX = re.compile(
    rf"[-–—_|｜丨](?:—? ?{_OUTLET}(?<![落收漏联上入断撒]网)"
    rf"|(?:(?<= .) |(?<=\|) ?){_ENGLISH_OUTLET})$"
)
_IS_OUTLET = re.compile(f"{_OUTLET}|{_ENGLISH_OUTLET}|.{{2,8}}(?:发布|播报|快讯|观察|视频)")
_MOST_SUFFIXES = 3  # _国内频道_新浪新闻_新浪网
_SUFFIX_LENGTH = 50
_SHORT_OUTLET = 5  # characters; such a name may well hold a verb, as 澎湃新闻 does
_NAME = rf"[{HAN}A-Za-z0-9_·\-]"

_AUTHOR = rf"(?:(?:L|(?<=[^\w·-])){_NAME}{{0,15}})"
_CREDIT = r" ?[:|/] ?[^\s,。;()【】\d]{1,12}(?:[)】]|(?=\s|$))"

# A pattern is tried only around its mark, which is many times quicker than through the whole text.
_STAMPS = [
    (mark, re.compile(pattern))
    for mark, pattern in [
        ("网页链接", "[Oo0]?网页链接"),
        ("全文", r"(?:\.{2,} ?(?:展开|查看|阅读)?|展开|收起|查看|阅读)全文[cd]?(?![A-Za-z])"),
        *[(f"的{site}视频", rf"{_AUTHOR}?的{site}视频(?!\w)") for site in ("微博", "秒拍", "快手")],
        *[(stamp, re.escape(stamp)) for stamp in ("|秒拍视频", "查看图片", "分享图片", "图片评论")],
        ("发布了头条文章", "发布了头条文章:?"),
        ("发表了博文", "我?发表了博文:?"),
        ("分享自", r"\(分享自[^()]{0,30}\)"),
        ("来源", rf"[(【]?(?:文章|本文|稿件|图片|(?<!\w))来源{_CREDIT}"),
        ("编辑", rf"[(【]?(?:责任|值班|本文|(?<!\w))编辑{_CREDIT}"),
        ("责编", f"[(【]?责编{_CREDIT}"),
        ("(记者", r"\(记者[^()]{1,30}\)"),
        ("ead more", r"(?:\.{3} ?)?\b[Rr]ead more\W{0,4}$"),
    ]
]
_BEFORE_A_MARK = 20  # characters at which a stamp may start
# Whatever fills their slots, these say nothing that happened.
_BOT_POST = re.compile(
    "你感兴趣的.{1,40}已开通了?超话社区|我(?:正在)?参与了.{0,60}发起的(?:投票|话题)|在这里.{0,12}签到.{0,12}连续签到"
    "|此微博已被(?:作者)?删除|该微博因被多人投诉|作者设置.{0,12}此微博已不可见|你暂时没有这条微博的查看权限"
    "|该账号因被投诉.{0,40}现已无法查看"
)
_LONGEST_BOT_POST = 200


def without_boilerplate(text: str) -> str:
    """Of a normalised text that still has its line breaks."""
    if len(text) <= _LONGEST_BOT_POST and _BOT_POST.search(text):
        return ""
    for mark, pattern in _STAMPS:
        if mark in text:
            text = _without(text, mark, pattern)
    first_line, line_break, rest = text.strip().partition("\n")
    return without_site_name(first_line.rstrip()) + line_break + rest


def _without(text: str, mark: str, pattern: re.Pattern[str]) -> str:
    at = text.find(mark)
    while at >= 0:
        # An end that is cut here could pass for the text's own, so no stamp is as long.
        match = pattern.search(text, max(at - _BEFORE_A_MARK, 0), at + 3 * _BEFORE_A_MARK)
        if match and match.start() <= at:
            text, at = f"{text[: match.start()]} {text[match.end() :]}", match.start()
        at = text.find(mark, at + 1)
    return text


def without_site_name(line: str) -> str:
    """`Ferry sinks - Reuters` as `Ferry sinks`."""
    for _ in range(_MOST_SUFFIXES):
        if not (suffix := _SITE_SUFFIX.search(line, max(len(line) - _SUFFIX_LENGTH, 1))):
            break
        if not suffix[0].startswith("_") and _has_a_verb(suffix[0]):  # 斩断黑色利益网
            break
        line = line[: suffix.start()].rstrip()
    return line


def _has_a_verb(suffix: str) -> bool:
    is_long = len(suffix.strip("-–—|｜丨 ")) > _SHORT_OUTLET
    return is_long and any(tag == "v" and len(word) > 1 for word, tag in rjieba.tag(suffix))


def is_outlet(name: str) -> bool:
    """Whether it has the form of a newspaper's or a site's name."""
    return _IS_OUTLET.fullmatch(name) is not None
