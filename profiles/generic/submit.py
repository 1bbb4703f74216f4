#!/usr/bin/env python3
"""Submit a job script to PBS with the resources that its job asks for, and print the job's ID."""

import json
import subprocess
import sys
from pathlib import Path

script = sys.argv[-1]
job = json.loads(Path(script).read_text().partition("# properties = ")[2].partition("\n")[0])
resources = job["resources"]

chunk = f"select=1:ncpus={job['threads']}:mem={resources['mem_mb']}mb"
if resources.get("gpu"):
    chunk += f":ngpus={resources['gpu']}"
seconds = 60 * resources.get("runtime", 60)
sys.exit(subprocess.call(["qsub", "-V", "-l", chunk, "-l", f"walltime={seconds}", script]))
