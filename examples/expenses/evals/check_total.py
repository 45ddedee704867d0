"""Pass if total.txt has the total of the workspace's one CSV file. The skill under test never sees this file."""

import re
import sys
from pathlib import Path

[expenses] = Path().glob("*.csv")
total = sum(map(int, re.findall(r",(\d+)$", expenses.read_text(), re.MULTILINE)))
saved = Path("total.txt")
if not saved.exists() or re.findall(r"\d+", saved.read_text()) != [str(total)]:
    sys.exit("total.txt does not hold the total.")
