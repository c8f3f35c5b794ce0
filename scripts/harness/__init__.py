"""What the demo, the benchmark and the end-to-end tests share. It needs only Python's standard library."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
WEIR = Path(os.environ.get("WEIR_PROGRAM", ROOT / "build" / "weir")).absolute()
