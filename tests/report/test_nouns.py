"""The reader's word for an entity."""

import pytest

from omicweave.report.nouns import plural, reworded, singular
from omicweave.report.results import Results

pytestmark = pytest.mark.xdist_group("report")


def test_a_noun_may_be_given_either_way():
    pairs = (
        "patient:patients,taxon:taxa,biopsy:biopsies,cell line:cell lines,OTU:OTUs,case:cases,virus:viruses"
    )
    for pair in f"{pairs},species:species,batch:batches,Mouse:Mice,donkey:donkeys".split(","):
        one, several = pair.split(":")
        assert (singular(one), singular(several), plural(one)) == (one, one, several)


def test_users_names_are_never_reworded():
    note = "Entities in 'entity' lack an entity's \"it's entities\", as does Rare Entity 2; identity stays."
    assert reworded(note, "taxon", ["rare entity 2"]) == (
        "Taxa in 'entity' lack a taxon's \"it's entities\", as does Rare Entity 2; identity stays."
    )


@pytest.mark.parametrize(
    ("changes", "noun"),
    [
        ({}, "samples"),
        ({"noun": " isolates"}, "isolates"),
        ({"match": "patient"}, "patients"),
        ({"survival": "os.tsv"}, "patients"),
        ({"views": {"a": {"path": "a.h5ad"}}}, "samples"),
        ({"views": {"a": {"path": "a.h5ad", "split_by": "type"}}}, "genes"),
        ({"views": {"a": {"path": "a.tsv", "split_by": "type"}}}, "features"),
    ],
)
def test_the_noun_follows_the_setting_or_the_data(trained, changes, noun):
    assert Results(trained.folder, trained.settings | changes).entities == noun
