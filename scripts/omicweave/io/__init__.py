"""Files in and out."""

import os
import resource

# Arrow's own allocator reserves a gigabyte of what `ulimit -v` allows. It is chosen when pandas loads Arrow.
if resource.getrlimit(resource.RLIMIT_AS)[0] != resource.RLIM_INFINITY:
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
