"""Runs every benchmark, or those that are named. Usage: python -m benchmarks [NAME...]"""

import subprocess
import sys
from pathlib import Path

NAMES = sorted(
    file.stem for file in Path(__file__).parent.glob("[a-z]*.py") if "Usage:" in file.read_text("utf-8")
)

if unknown := set(sys.argv[1:]) - set(NAMES):
    sys.exit(f"There is no benchmark {', '.join(unknown)}. Choose from: {', '.join(NAMES)}")
failed = []
for name in sys.argv[1:] or NAMES:
    print(f"== {name}", flush=True)
    # A process each, so that none finds another's imports and caches warm.
    failed += [name] * bool(subprocess.call([sys.executable, "-m", f"benchmarks.{name}"]))
sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)
