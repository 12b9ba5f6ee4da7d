"""`make simulate`, or `make simulate ARGS="trust"` for some of the simulations."""

import pkgutil
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).parent
NAMES = [
    m.name for m in pkgutil.iter_modules([HERE]) if m.name not in ("__main__", "hidden", "shapes", "truths")
]

if unknown := set(sys.argv[1:]) - set(NAMES):
    sys.exit(f"There is no simulation {unknown.pop()!r}. They are: {' '.join(NAMES)}")
for name in sys.argv[1:] or NAMES:
    print(f"\n# {name}\n", flush=True)
    subprocess.run([sys.executable, "-m", f"tests.simulations.{name}"], check=True)
