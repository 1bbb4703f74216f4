#!/usr/bin/env python3
"""Print a PBS job's status. Without it, one killed for time or memory hangs the run."""

import re
import subprocess
import sys


def ask(*options: str) -> str:
    command = ["qstat", "-f", *options, sys.argv[-1]]
    return subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True).stdout


answer = ask()
if not re.search(r"job_state = [FC]|Job has finished|Unknown Job", answer):
    print("running")  # or queued, or the server is not answering just now
elif re.search(r"exit_status = (?!0\b)", answer + ask("-x"), re.IGNORECASE):
    print("failed")
else:  # where the site keeps no history, Snakemake finds a failure by the missing outputs
    print("success")
