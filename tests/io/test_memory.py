"""A table that would not fit in memory is refused."""

import gzip
import subprocess
import sys
from pathlib import Path

import anndata
import numpy as np
import pandas as pd
import pytest

import omicweave as ow
from omicweave import limits

# Caps the address space at 300 MB more than the libraries take, and reads a file.
CAPPED = """
import resource, sys
resource.setrlimit(resource.RLIMIT_AS, (2**40, 2**40))
import omicweave as ow
read = ow.read
cap = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize() + 300_000_000
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
try:
    print(read(sys.argv[1]).shape)
except ow.InputError as error:
    print(error)
"""


@pytest.mark.parametrize("name", ["t.tsv", "t.tsv.gz", "t.xlsx", "t.parquet", "t.h5ad"])
def test_each_format_is_refused_over_a_stated_cap(tmp_path, monkeypatch, name):
    table = pd.DataFrame(np.ones((100, 50), int)).add_prefix("s", axis=0).add_prefix("f").rename_axis("id")
    if name == "t.xlsx":
        table.to_excel(tmp_path / name)
    elif name == "t.h5ad":
        anndata.AnnData(table).write_h5ad(tmp_path / name)
    else:
        ow.write(table, tmp_path / name)
    monkeypatch.setenv("OMICWEAVE_MEMORY_GB", "0.01")
    assert ow.read(tmp_path / name).shape == table.shape
    for cap in ("0.000045", "0.000001"):  # room for the text but not for its numbers; room for neither
        monkeypatch.setenv("OMICWEAVE_MEMORY_GB", cap)
        with pytest.raises(ow.InputError, match=f"{name}.* memory"):
            ow.read(tmp_path / name)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
@pytest.mark.parametrize(("rows", "outcome"), [(2000, "(2000, 1000)"), (40_000, "would need about 0.4")])
def test_a_real_cap_on_address_space(tmp_path, rows, outcome):
    with gzip.open(tmp_path / "t.tsv.gz", "wt", compresslevel=1) as file:
        file.write("id" + "".join(f"\tf{column}" for column in range(1000)) + "\n")
        file.writelines(f"s{row}" + "\t1" * 1000 + "\n" for row in range(rows))
    command = [sys.executable, "-c", CAPPED, tmp_path / "t.tsv.gz"]
    assert outcome in subprocess.check_output(command, cwd=Path(ow.__file__).parents[1], text=True)


def test_a_container_leaves_what_is_not_yet_in_use(tmp_path, monkeypatch):
    (tmp_path / "memory.max").write_text("1000000\n")
    monkeypatch.setattr(limits, "_CONTAINER_LIMIT", tmp_path / "memory.max")
    monkeypatch.setattr(limits, "_PAGES_IN_USE", tmp_path / "statm")
    (tmp_path / "statm").write_text("99 10 0")
    assert limits.available_memory() == 1_000_000
    assert limits.free_memory() == 1_000_000 - 10 * limits._PAGE


@pytest.mark.parametrize("stated", ["64G", "0", "-1", "nan"])
def test_a_malformed_cap_is_bad_input(monkeypatch, stated):
    monkeypatch.setenv("OMICWEAVE_MEMORY_GB", stated)
    with pytest.raises(ow.InputError, match=f"OMICWEAVE_MEMORY_GB is '{stated}'"):
        limits.available_memory()
