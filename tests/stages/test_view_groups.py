import pandas as pd
import pytest

from omicweave.comparison.routes import leading_first
from omicweave.io.results import read_table, write_table
from omicweave.stages.compare import write_view_groups


@pytest.mark.parametrize("routes", [["mfa", "kernel"], ["kernel", "mfa"]])
def test_the_groups_are_the_mfas_as_in_the_report_in_either_order_of_routes(tmp_path, routes):
    for route, groups in {"mfa": [1, 1, 2], "kernel": [1, 2, 2]}.items():
        table = pd.DataFrame({"view": ["a", "b", "c"], "group": groups})
        write_table(table, tmp_path / "compare" / route / "view_groups.tsv")
    tables = {route: tmp_path / "compare" / route / "view_groups.tsv" for route in leading_first(routes)}
    write_view_groups(tables, tmp_path / "view_groups.tsv")
    found = read_table(tmp_path / "view_groups.tsv", index="view")
    assert found.to_dict("list") == {"group": [1, 1, 2], "kernel_group": [1, 2, 2]}
