"""Formatting of statistics with bootstrap confidence intervals."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

RESAMPLE_COUNT = 2000
INTERVAL_QUANTILES = (0.025, 0.975)
TABLE_DECIMALS = 3


def format_with_interval(
    values: Sequence[float], decimals: int, statistic: Callable[..., Any] = np.mean
) -> str:
    """Return the `statistic` of `values`, its 95% bootstrap interval, and the sample size.

    `statistic` must accept an `axis`. The resampling is seeded, so the text is reproducible.
    """
    resamples = np.random.default_rng(0).choice(values, (RESAMPLE_COUNT, len(values)))
    low, high = np.quantile(statistic(resamples, axis=1), INTERVAL_QUANTILES)
    estimate = statistic(values)
    return f"{estimate:.{decimals}f} ({low:.{decimals}f} to {high:.{decimals}f}), of {len(values)}"


def format_metric_table(rows: Iterable[Mapping[str, float]]) -> str:
    """Return JSON with the mean and interval of each metric, over the `rows` that have it."""
    values_by_metric: dict[str, list[float]] = {}
    for row in rows:
        for metric, value in row.items():
            values_by_metric.setdefault(metric, []).append(value)
    summaries = {
        metric: format_with_interval(values, TABLE_DECIMALS)
        for metric, values in values_by_metric.items()
    }
    return json.dumps(summaries, indent=1)
