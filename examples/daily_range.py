"""Prints each node's lowest and highest temperature on each day (UTC), from `sealmote export`."""

import csv
import sys
from collections import defaultdict

days: defaultdict[tuple[str, str], list[float]] = defaultdict(list)
for row in csv.DictReader(sys.stdin):
    if row["time"] and row["temperature_c"]:  # a missing value is empty
        days[row["time"][:10], row["node"]].append(float(row["temperature_c"]))

for (day, node), temperatures_c in sorted(days.items()):
    print(f"{day} {node}: {min(temperatures_c):.1f} to {max(temperatures_c):.1f} C")
