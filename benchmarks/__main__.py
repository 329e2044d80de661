"""`python -m benchmarks [PART ...]` runs the named benchmarks, or all of them. Each compares times from one run."""

import os
import platform
import sys
from importlib import import_module

PARTS = ("real", "peers", "drop_in", "new_rows", "page", "landscape", "pictures", "hall", "tables", "wide", "quality")

if unknown := set(sys.argv[1:]) - set(PARTS):
    sys.exit(f"There is no benchmark {', '.join(unknown)}. Choose among {', '.join(PARTS)}.")
print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}")
for part in sys.argv[1:] or PARTS:
    module = import_module(f"benchmarks.{part}")
    print(f"\n## {module.__doc__}\n", flush=True)
    module.main()
