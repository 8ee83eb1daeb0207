"""Chains links into runs, which are evidence. Two reports of one event have like sentences, but not in a row."""

from collections.abc import Sequence

from simlib.semantic.links import Link

# Two reports of one event often open with two like sentences, so a run of only two links must gain more.
MIN_GAIN, MIN_GAIN_OF_TWO = 6.0, 10.0
MAX_GAP, GAP_COST = 2, 1.0  # sentences skipped on either side, and the gain that each costs


def find_runs(links: Sequence[Link]) -> list[list[Link]]:
    """Return the runs that gain enough, of which no two share a draft's sentence. `links` are in the draft's order."""
    totals: list[float] = []
    previous: list[int | None] = []
    ending: dict[int, list[int]] = {}
    for at, link in enumerate(links):
        best, before = 0.0, None
        for gap in range(MAX_GAP + 1):
            for other in ending.get(link.first - gap, ()):
                source_gap = link.source_first - links[other].source_last
                if 0 <= source_gap <= MAX_GAP and (total := totals[other] - GAP_COST * (gap + source_gap)) > best:
                    best, before = total, other
        totals.append(best + link.gain)
        previous.append(before)
        ending.setdefault(link.last, []).append(at)

    runs, taken = [], set[int]()
    for end in sorted(range(len(links)), key=lambda at: -totals[at]):
        if totals[end] < MIN_GAIN:
            break
        run, step = list[Link](), end
        gain = totals[end]
        while True:
            if not taken.isdisjoint(range(links[step].first, links[step].last)):
                gain -= totals[step]
                break
            run.append(links[step])
            if (earlier := previous[step]) is None:
                break
            step = earlier
        if len(run) > 1 and gain >= (MIN_GAIN if len(run) > 2 else MIN_GAIN_OF_TWO):
            runs.append(run[::-1])
            taken.update(range(run[-1].first, run[0].last))
    return sorted(runs)
