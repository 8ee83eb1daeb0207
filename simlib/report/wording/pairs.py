"""What is said of submissions that were compared with each other."""

from simlib.check.pair_results import Compared, Pair
from simlib.report.translation import N_, _, format_count, ngettext
from simlib.report.wording import incomplete, percent, words

WHO_COPIED = N_("This can't tell who copied whom: either may have, or both may have used a third text.")
ONLY_EACH_OTHER = N_("The submissions were compared only with each other, not with a corpus or the web.")
WIDELY_SHARED = N_("Pairs that share only what many submissions hold")
WIDELY_SHARED_MEANING = N_(
    "This may be the assignment's own wording, which --template leaves out, or one text that many have copied. "
    "Each submission is listed with its closest match, or among equals with the first, which need not be the origin."
)


def pair_tally(compared: Compared) -> str:
    paired = {side.number for pair in compared.pairs for side in (pair.a, pair.b)}
    shared = ngettext(
        "%(paired)s with shared text, in %(count)s pair",
        "%(paired)s with shared text, in %(count)s pairs",
        len(compared.pairs),
        paired=format_count(len(paired)),
    )
    results = _("; ").join([shared, *incomplete([each.report for each in compared.submissions])])
    count = len(compared.submissions)
    return ngettext("%(count)s submission: %(results)s.", "%(count)s submissions: %(results)s.", count, results=results)


def pair_extent(pair: Pair) -> str:
    if pair.widely_shared or pair.rare_score == pair.score:
        return words(pair.words)
    return _(
        "%(words)s; %(share)s without the text that many hold", words=words(pair.words), share=percent(pair.rare_score)
    )
