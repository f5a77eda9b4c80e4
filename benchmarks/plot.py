"""The plot of accuracy against speed."""

from pathlib import Path

from matplotlib.figure import Figure

_WINNER = 0.778
_COLOURS = {"peer": "#777777", "blend": "#c8401e", "transformer": "#c8401e", "char": "#2e8b57"}


def plot_accuracy_against_speed(points: dict[str, tuple[float, float]], target: Path) -> None:
    figure = Figure(figsize=(11, 7.5), layout="tight")
    axes = figure.subplots()
    placed: list[tuple[float, float]] = []
    for name, (speed, pearson) in sorted(points.items(), key=lambda item: -item[1][1]):
        colour = next((c for start, c in _COLOURS.items() if name.startswith(start)), "#2b6cb0")
        height = min([pearson, *(y - 0.008 for x, y in placed if 0.2 < x / speed < 5)])
        placed.append((speed, height))
        axes.plot(speed, pearson, "s" if name.startswith("peer") else "o", color=colour)
        line = {"arrowstyle": "-", "color": colour, "linewidth": 0.4}
        label = name.removesuffix(", trained") if name.startswith("char") else name
        axes.annotate(
            label,
            (speed, pearson),
            (speed * 1.2, height),
            color=colour,
            size=8,
            va="center",
            arrowprops=line,
        )
    axes.axhline(_WINNER, color="#777777", linestyle=":")
    axes.text(
        0.3, _WINNER + 0.003, "winner of SemEval-2016", transform=axes.get_yaxis_transform(), size=8
    )
    axes.set(xscale="log", xlabel="pairs per second on one core", ylabel="Pearson on STS 2016")
    axes.margins(x=0.14)
    axes.grid(alpha=0.2)
    figure.savefig(target, metadata={"Date": None})
