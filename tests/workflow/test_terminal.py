"""What `omicweave run` prints."""

import re
import subprocess
import sys
from pathlib import Path

from omicweave.workflow.progress import STAGES
from small_study import CONFIG, configure, fault, study

ROOT = Path(__file__).parents[2]


def test_every_rule_that_works_has_a_stage():
    scripts = re.findall(r'scripts/(\w+)\.py"', "".join(map(Path.read_text, ROOT.glob("rules/*.smk"))))
    assert set(scripts) <= {rule for rules in STAGES.values() for rule in rules}


def test_a_run_shows_stages_and_a_fault_once(work):
    configure(
        work, mine=study(title="Again"), bad=study(views={"a": {"path": "a.csv", "keep_features": ["zz"]}})
    )
    command = [sys.executable, "-c", "from omicweave.cli import main; main()", "run", *CONFIG]
    done = subprocess.run(command, cwd=work, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    assert done.returncode == 1
    assert "Reading and preparing the views: FAILED (results/logs/bad/preprocess_a.log)" in done.stdout
    assert done.stdout.count("Error") == 1
    assert "none of its `keep_features`" in fault(done.stdout)
    assert len(done.stdout.splitlines()) < 12
    assert "rule draw_figures" in max(work.glob(".snakemake/log/*.log")).read_text()
