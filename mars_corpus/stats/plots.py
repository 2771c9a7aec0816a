"""The page's plots, as inline SVG."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import date

import matplotlib
import numpy as np
import pyarrow.compute as pc
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.ticker import MaxNLocator, PercentFormatter

from mars_corpus.release import Release
from mars_corpus.support.pages.plots import COLOURS, as_svg, new_axes, plot_style

DAILY_UP_TO = 100  # days with samples; beyond that, by month


def plots(release: Release) -> list[tuple[str, str]]:
    """(Title, SVG) of each plot."""
    with plot_style():
        return [(title, as_svg(axes)) for title, axes in _draw(release)]


def _draw(release: Release) -> Iterator[tuple[str, Axes]]:
    days, agents, distances = _tally(release)
    yield "Samples by language", _bars({language: counts.total() for language, counts in days.items()})

    if dated := {day for counts in days.values() for day in counts if day != "undated"}:
        yield (
            f"Samples by {'day' if len(dated) <= DAILY_UP_TO else 'month'}",
            _over_time(days, len(dated) <= DAILY_UP_TO),
        )

    yield "Agents in a context", _shares(agents, "agents, the responder included")
    outside = distances.pop(0, 0)
    label = f"messages back ({outside / (distances.total() + outside):.1%} spoke before the context)"
    yield "Distance to the addressee's last message", _shares(distances, label, outside)

    for unit, fates in release.manifest.get("account", {}).items():
        dropped: Counter[str] = Counter()
        for reason, count in fates.items():
            dropped[reason.partition(" (")[0]] += count * (reason != "kept")
        if dropped.total():
            yield f"Dropped {unit}, of {sum(fates.values()):,}", _bars(dict((+dropped).most_common()))


def _tally(release: Release) -> tuple[dict[str, Counter[str]], Counter[int], Counter[int]]:
    days: dict[str, Counter[str]] = defaultdict(Counter)
    agents: Counter[int] = Counter()
    distances: Counter[int] = Counter()
    columns = ["document", "context.list.element.speaker", "addressee", "addressee_candidates"]
    for language in release.languages:
        for table in (
            table for split in release.splits(language) for table in release.tables(language, split, columns)
        ):
            days[language].update(name.partition("/")[0] for name in table["document"].to_pylist())
            agents.update((pc.list_value_length(table["addressee_candidates"]).to_numpy() + 1).tolist())
            context = table["context"].combine_chunks()
            owners = pc.list_parent_indices(context).to_numpy()
            theirs = np.flatnonzero(pc.equal(context.flatten().field("speaker"), table["addressee"].take(owners)))
            back = np.zeros(len(table), np.int64)
            back[owners[theirs]] = context.offsets.to_numpy()[owners[theirs] + 1] - theirs  # the last one stays
            distances.update(back.tolist())
    return days, agents, distances


def _bars(counts: dict[str, int]) -> Axes:
    axes = new_axes(0.6 + 0.22 * len(counts))
    bars = axes.barh(list(counts), list(counts.values()), color=COLOURS[0])
    axes.bar_label(bars, [f"{count:,}" for count in counts.values()], padding=3)
    axes.set(xticks=[], ylim=(len(counts) - 0.4, -0.6), xlim=(0, 1.2 * max(counts.values())))
    axes.spines["bottom"].set_visible(False)
    return axes


def _shares(counts: Counter[int], label: str, others: int = 0) -> Axes:
    axes = new_axes()
    axes.bar(list(counts), [count / (counts.total() + others) for count in counts.values()], color=COLOURS[0])
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.set(xlabel=label, ylabel="of samples")
    return axes


def _over_time(days: dict[str, Counter[str]], daily: bool) -> Axes:
    axes = new_axes()
    axes.set_prop_cycle(color=[matplotlib.colormaps["tab20"](at) for at in (*range(0, 20, 2), *range(1, 20, 2))])
    for language, counts in days.items():
        periods: Counter[date] = Counter()
        for day in counts.keys() - {"undated"}:
            periods[date.fromisoformat(day if daily else f"{day[:7]}-01")] += counts[day]
        axes.plot(
            np.array(sorted(periods), "datetime64[D]"),
            [periods[one] for one in sorted(periods)],
            ".-",
            linewidth=1,
            label=language,
        )
    axes.set_yscale("log")
    axes.yaxis.set_major_formatter("{x:,.0f}")
    axes.minorticks_off()
    axes.xaxis.set_major_locator(locator := AutoDateLocator(minticks=2, maxticks=7))
    axes.xaxis.set_major_formatter(ConciseDateFormatter(locator))
    axes.legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False, fontsize=8)
    return axes
