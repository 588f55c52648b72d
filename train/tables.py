"""The rows that every command returns, and their printed form."""

import statistics

Row = dict[str, str | int | float]
HEADINGS = {"ap50": "AP50", "ap": "AP", "precision": "P", "recall": "R", "f1": "F1", "gflops": "GFLOPs"}


def across_folds(rows: list[Row]) -> list[Row]:
    """For each model, the mean and the standard deviation of its rows."""
    summary: list[Row] = []
    for model in dict.fromkeys(row["model"] for row in rows):
        own = [row for row in rows if row["model"] == model]
        numbers = [key for key, value in own[0].items() if isinstance(value, float)]
        for fold, measure in (("mean", statistics.fmean), ("deviation", statistics.stdev)):
            figures = {key: measure([float(row[key]) for row in own]) for key in numbers}
            summary.append({"model": model, "fold": fold, **figures})
    return summary


def table(rows: list[Row]) -> str:
    """Markdown, with its columns lined up."""
    keys = list(dict.fromkeys(key for row in rows for key in row))
    cells = [[HEADINGS.get(key, key.replace("_", " ")) for key in keys]]
    for row in rows:
        values = (row.get(key, "") for key in keys)
        cells.append([f"{value:.3f}" if isinstance(value, float) else str(value) for value in values])
    widths = [max(3, *map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    return "\n".join("| " + " | ".join(map(str.ljust, line, widths)) + " |" for line in cells)
