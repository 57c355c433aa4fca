"""Fits the weights by which a span is taken for a Chinese personal name, and writes them.

python -m benchmarks.fit_names

It learns from the even sentences of ner.jsonl.xz, so that the odd ones can judge it.
"""

from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from benchmarks.folders import ROOT
from benchmarks.names import read_sentences
from casetrace_models import Element
from casetrace_models.text import people
from casetrace_models.text.cleaning import clean
from casetrace_models.text.tokenizer import Tokenizer

WEIGHTS = ROOT / "models" / "casetrace_models" / "text" / "lists" / "name_weights.toml"
_HEADING = (
    "# The log-odds of each trait in people.py. Written by `python -m benchmarks.fit_names`.\n"
)


def fit() -> dict[str, float]:
    tokenizer, traits, labels = Tokenizer(), [], []
    finder = people.PeopleFinder(tokenizer.pieces)
    for sentence in read_sentences()[::2]:
        line = tokenizer.line(clean(sentence.text).lower())
        for at, offset in enumerate(line.starts[:-1]):
            if people.may_begin_a_person(line.piece(at)):
                for span in finder.spans(people.window(line, at)):
                    start, end = offset + span.start, offset + span.end
                    its = span.traits + people.surroundings(line, start, end)
                    traits.append({trait: its.count(trait) for trait in its})
                    labels.append(Element(line.text[start:end], "person") in sentence.elements)
    table = DictVectorizer().fit(traits)
    # Every span has one trait for its kind, which stands in for an intercept.
    # Names weigh more, as a case's count of a name forgives a wrong one sooner than a missed one.
    model = LogisticRegression(C=2, fit_intercept=False, class_weight={True: 1.5}, max_iter=1000)
    model.fit(table.transform(traits).toarray(), labels)
    return dict(zip(table.feature_names_, model.coef_[0].round(2).tolist(), strict=True))


if __name__ == "__main__":
    lines = (f"{trait} = {weight}\n" for trait, weight in fit().items())
    WEIGHTS.write_text(_HEADING + "".join(lines), encoding="utf-8")
