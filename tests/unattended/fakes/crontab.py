"""`crontab -l` and `crontab -`, over a file."""

import sys
from pathlib import Path

table = Path(__file__).with_name("table")
if sys.argv[1] == "-":
    table.write_bytes(sys.stdin.buffer.read())
elif table.with_name("denied").exists():
    sys.exit("You are not allowed to use this program.")
elif table.exists():
    sys.stdout.buffer.write(table.read_bytes())
else:
    sys.exit("no crontab for you")
