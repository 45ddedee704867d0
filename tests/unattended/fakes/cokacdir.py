"""Writes down its arguments. As an old version does, it exits 0 on a usage error too."""

import json
import sys
from pathlib import Path

Path(__file__).with_name("queued").write_text(json.dumps(sys.argv[1:]))
print(f"Usage error: {sys.argv[1:]}" if Path(__file__).with_name("old").exists() else '{"status": "ok"}')
