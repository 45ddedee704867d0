"""Print the total of the `amount` column of a CSV file."""

import csv
import sys
from pathlib import Path

rows = csv.DictReader(Path(sys.argv[1]).read_text().splitlines())
print(sum(int(row["amount"]) for row in rows))
