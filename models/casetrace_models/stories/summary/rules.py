"""The numbers by which a summary chooses its sentences."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Quoting:
    """Lengths are in Chinese characters, or in the room that they take."""

    sources: int = 12  # reports that are read
    opening_days: int = 2  # of a case, whose reports tell how it began
    fewest: int = 3  # sentences; poor ones are quoted only to reach this
    most: int = 5
    room: int = 300  # of a summary, past which only what is needed is added
    shortest: int = 8  # of a sentence
    shortest_title: int = 5  # which is quoted only for want of others
    brief: int = 70  # that costs it nothing
    longest: int = 120
    latin_letters: float = 2.3  # that take the room of a Chinese character
    lead: int = 2  # sentences of a text in which its news is looked for
    shortlist: int = 6  # sentences that are judged closely for one place in the summary
    main_words: int = 4  # of a case's, which make a sentence wholly about it
    on_topic: float = 0.2  # of their weight shows that a sentence is not about another incident
    tells_headline: float = 0.35  # of a headline's character pairs are in a sentence that tells it
    repeat: float = 0.6  # of a sentence's are in those already chosen, if it says nothing new
    half_repeat: float = 0.4  # or too little to be quoted while there is a choice
    copy: float = 0.85  # or too little to be quoted at all
    plain_news: float = 0.8  # the least quality of a latest report that is no milestone
    news_days: int = 14  # between a step and a report that tells it as news
    days_ahead: int = 60  # a date with no year may be so far ahead; beyond, it is last year's
    # What a sentence gains.
    topic: float = 2.0  # by holding the case's main words; twice over as the opening
    quality: float = 2.0  # by its report's
    date: float = 1.0  # by saying when
    deed: float = 1.2  # as the opening, by each of two words for what befell someone
    first_lead: float = 0.7  # and by opening one of the first reports
    first_of_few: float = 2.5  # and more, in a case with few reports
    first_day: float = 1.0  # and by a date at the case's start; a later one loses twice as much
    whole_story: float = 1.5  # and by giving the latest toll, which then needs no sentence
    step: float = 3.0  # by telling the step that is wanted
    own_report: float = 1.0  # as a ruling, by being in a report of it
    fact: float = 0.6  # as news, by each of two words for what was found or decided
    detail: float = 0.5  # by each figure of a toll, and twice by giving it as news
    punishment: float = 1.0  # as a ruling, by naming the punishment
    # What it loses.
    headline: float = 0.7  # by being one, and so no whole sentence
    depth: float = 0.1  # for each sentence before it, as a report puts its news first
    length: float = 0.02  # for each character more than `brief`
    aftermath: float = 1.0  # as the opening, for each word for what followed
    retelling: float = 1.2  # as a mere addition, for each sign that it tells old news again
    undated: float = 2.5  # by having no date, where other reports have
    overlap: float = 2.5  # if all of it has been said
    # Its flaws.
    poor: float = 2.0  # so many, and an editor would not print it
    unfit: float = 10.0  # so many, and it is never quoted: an advert, half a quotation
    opinion: float = 2.5  # each word of opinion or bait, and a question or an exclamation
    leaning: float = 2.0  # it cannot be understood without the sentence before
    colour: float = 2.0  # it sets a scene, or shows feelings
    no_result: float = 2.0  # it says that there is a notice or a result, but not what that is
    unended: float = 1.5  # a line with no full stop, which may be a caption or a link
    shortened: float = 0.8  # only its first clauses are quoted
    relative_date: float = 1.0  # such as 今天; twice over if there has been news since
    ahead: float = 4.0  # it tells of a day that has not come
    clutter: float = 1.0  # each sign of a tag, an emoji or a lost line break


QUOTING = Quoting()
