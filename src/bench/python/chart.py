"""Draws docs/images/speed.svg from the ratios in the tables of docs/performance.md. Needs matplotlib."""

import re
from pathlib import Path

import matplotlib.pyplot as plt

rows = []
for line in Path("docs/performance.md").read_text("utf-8").splitlines():
    if line.startswith("## "):
        section = line[3:]
    ratio = re.search(r"\| ([\d.]+)x \|", line)
    if ratio:
        rows.append((f"{section}: {line.split('|')[1].strip().replace('`', '')}", float(ratio[1])))

names, ratios = zip(*reversed(rows))
plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "trellis", "font.size": 9})
figure, axes = plt.subplots(figsize=(9, 0.2 * len(rows) + 0.8), layout="constrained")
colours = ["#0072b2" if ratio >= 2 else "#e69f00" for ratio in ratios]
bars = axes.barh(names, [ratio - 1 for ratio in ratios], left=1, color=colours)
axes.bar_label(bars, [f"{ratio:g}x" for ratio in ratios], padding=3)
axes.axvline(2, color="grey", linestyle=":")
axes.set(xscale="log", xlim=(1, 2 * max(ratios)), ylim=(-1, len(rows)), xlabel="Times as fast as the fastest peer")
axes.set_xticks([1, 2, 5, 10, 30, 100, 300], ["1", "2", "5", "10", "30", "100", "300"])
axes.spines[["top", "right"]].set_visible(False)
figure.savefig("docs/images/speed.svg", metadata={"Date": None, "Creator": None})
