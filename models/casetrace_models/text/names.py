"""Chinese personal names, which jieba often cuts short or runs into the next word."""

from casetrace_models.text.lists import word_list

# These follow a name all the time and hardly ever end one: 史航涉, 罗尔说, 江歌案.
_AFTER_A_NAME = frozenset(
    "案涉说称用于以及与和在的了是被把将对向给为就也都还又曾已因系遭获死杀判等们妈父母"
)
# jieba's tags of verbs, adverbs, prepositions and conjunctions.
_SENTENCE_TAGS = ("v", "d", "p", "c")


def is_surname(character: str) -> bool:
    return character in word_list("surnames") or character in word_list("ambiguous_surnames")


def masked_name_pattern() -> str:
    """Matches 王某, 王某某 and 王某文. The group `given` is the last one's 文."""
    surnames = "".join(sorted(word_list("surnames") | word_list("ambiguous_surnames")))
    given_names = "".join(sorted(word_list("given_name_characters")))
    return f"[{surnames}](?:某某|某(?P<given>[{given_names}])?)"


def is_masked(word: str) -> bool:
    return word[1:2] == "某" and is_surname(word[0])


def without_tail(guess: str) -> str:
    """A word that jieba guessed, without the character that it wrongly glued to a name."""
    is_glued = len(guess) in (3, 4) and is_surname(guess[0]) and guess[-1] in _AFTER_A_NAME
    return guess[:-1] if is_glued else guess


def may_begin(word: str, *, in_dictionary: bool, is_person: bool) -> bool:
    """Whether a word can be the first part of a name of three characters: 孙/海洋, 刘强/东."""
    if len(word) == 1:
        return word in word_list("surnames")
    return len(word) == 2 and is_surname(word[0]) and (is_person or not in_dictionary)


def may_end(word: str, tag: str, *, in_dictionary: bool, is_person: bool) -> bool:
    """Whether a word can be the second part of such a name."""
    looks_given = word_list("given_name_characters").issuperset(word)
    if len(word) == 1:
        return looks_given and not tag.startswith(_SENTENCE_TAGS)
    return len(word) == 2 and (looks_given or (is_person and not in_dictionary))
