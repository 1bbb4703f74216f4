"""The invented study of the default run and the subtype guide."""

import pytest

import omicweave as ow


def test_a_seed_repeats_the_files_and_no_file_is_overwritten(tmp_path):
    def files(name, seed):
        ow.simulate_cohort(tmp_path / name, seed=seed)
        return [path.read_bytes() for path in sorted((tmp_path / name).rglob("*.*"))]

    assert files("first", 1) == files("second", 1) != files("third", 2)
    with pytest.raises(ow.InputError, match="exists already"):
        files("first", 2)
