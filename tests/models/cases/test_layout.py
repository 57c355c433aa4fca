"""Reports on a plane."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist

from casetrace_models import Signature, TermWeights, lay_out


def positions_of(texts, cases):
    signatures = Signature.of(texts)
    return lay_out(signatures, cases, TermWeights.learn([]))


def test_islands_keep_apart_and_no_report_hides_another(demo_documents, demo_labels):
    cases = np.unique([str(label) for label in demo_labels], return_inverse=True)[1]
    positions = positions_of(demo_documents, cases.tolist())

    middles = [positions[cases == case].mean(axis=0) for case in range(cases.max() + 1)]
    assert (cdist(positions, middles).argmin(axis=1) == cases).all()
    assert pdist(positions).min() > 0.02
    assert np.abs(positions).max() == pytest.approx(1)
    assert np.array_equal(positions, positions_of(demo_documents, cases.tolist()))


def test_similar_cases_are_neighbours_and_a_loose_report_lies_off_its_like():
    subjects = ["ferry harbour", "warehouse blaze", "pension fraud", "hospital ransomware"]
    texts = [f"{subject} {own}" for subject in subjects for own in (f"{subject[:3]}x", "")]
    positions = positions_of(texts, list(range(8)))
    # Islands are packed, so several touch each: its like must be one of them.
    to_their_like = np.linalg.norm(positions[::2] - positions[1::2], axis=1)
    assert to_their_like.max() < 1.25 * pdist(positions).min()

    positions = positions_of([*texts, "pension"], [*range(8), None])
    assert cdist(positions[8:], positions[:8]).argmin() in (4, 5)


@pytest.mark.parametrize("cases", [[], [7], [None, None], [1, 2], [1, 2, 3], [1, 1, 1, 1, None]])
@pytest.mark.parametrize("text", ["the same words", "！！！"])
def test_few_copied_or_wordless_reports_each_get_a_place(cases, text):
    positions = positions_of([text] * len(cases), cases)
    assert positions.shape == (len(cases), 2)
    assert (np.abs(positions) <= 1).all()
    assert len(np.unique(positions.round(3), axis=0)) == len(cases)
