import subprocess
import sys
from pathlib import Path

import pytest

import omicweave
from omicweave.errors import InputError, located
from omicweave.io.files import SUFFIXES, read_names, reading
from omicweave.io.formats import FORMATS


def test_names_are_read_from_the_home_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "genes.txt").write_bytes(b"\xef\xbb\xbfTP53\r\n\r\n ESR1 \r\n")
    assert read_names("~/genes.txt") == ["TP53", "ESR1"]


def test_names_that_are_not_text_are_refused(tmp_path):
    (tmp_path / "genes.txt").write_bytes(b"TP53\n\xff\n")
    with pytest.raises(InputError, match=r"genes\.txt, line 2: this is not UTF-8"):
        read_names(tmp_path / "genes.txt")


def test_a_parser_error_gets_the_chosen_type_and_remedy():
    with (
        pytest.raises(
            LookupError, match=r"^a\.rda cannot be read as R data \(EOFError\)\. Fetch it again\.$"
        ),
        reading("a.rda", "R data", Exception, remedy="Fetch it again.", raises=LookupError),
    ):
        raise EOFError


def test_want_of_memory_is_not_blamed_on_the_file():
    with (
        pytest.raises(InputError, match="does not fit in memory"),
        reading("a.rda", "R data", Exception, raises=LookupError),
    ):
        raise MemoryError


def test_a_place_is_put_before_a_message():
    with pytest.raises(InputError, match=r"^a\.csv: It is wrong\.$"), located("a.csv"):
        raise InputError("It is wrong.")


def test_finding_files_does_not_load_numpy():
    code = "import sys, omicweave.io.files; sys.exit('numpy' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], cwd=Path(omicweave.__file__).parents[1], check=True)


def test_every_suffix_has_a_reader():
    assert SUFFIXES.keys() <= FORMATS.keys()
