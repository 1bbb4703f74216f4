"""The scores of agreement, against scikit-learn's."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score

from omicweave.cluster.agreement import agreement_scores


@given(st.lists(st.tuples(st.integers(0, 3), st.sampled_from("abc")), min_size=1, max_size=30))
def test_scores_equal_scikit_learns_on_those_with_both_labels(pairs):
    clusters, classes = map(list, zip(*pairs, strict=True))
    scores = agreement_scores([*clusters, 9, None], [*classes, None, "z"])
    assert scores["ari"] == pytest.approx(adjusted_rand_score(clusters, classes))
    assert scores["nmi"] == pytest.approx(normalized_mutual_info_score(clusters, classes), abs=1e-9)
