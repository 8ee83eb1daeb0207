"""Telling what crawls did, and which sources are saved."""

from argparse import Namespace
from collections.abc import Sequence

from simlib.cli.arguments import DONE, INCOMPLETE, WRONG_CALL
from simlib.cli.console import say, write_json
from simlib.crawl.plan import CrawlResult, Limit, Plan, SavedSource
from simlib.text.printable import one_line, pluralise

_LIMITS: dict[Limit, str] = {
    "pages": "Stopped by the limit of pages (--max-pages).",
    "time": "Stopped by the limit of time (--max-time).",
    "depth": "Stopped at the limit of depth (--max-depth).",
    "trap": "Stopped at the limit of like addresses in a row with no new article, as in a calendar (--max-barren).",
    "site": "Stopped by a site that is down, or that asked for a long pause.",
}


def show_crawled(crawls: Sequence[CrawlResult], options: Namespace) -> int:
    """Return the exit status."""
    for done in crawls:
        for failure in done.failures if done.reached else ():
            say(f"{failure.url}: {failure.reason}")
        for error in done.errors:
            say(f"simlib: {error}")
        if options.json:
            write_json(done)
        elif done.reached:
            print(*map(one_line, _lines(done, named=len(crawls) > 1)), sep="\n")
    if crawls and not any(done.reached for done in crawls):
        return WRONG_CALL
    return INCOMPLETE if any(done.failures or done.errors for done in crawls) else DONE


def _lines(done: CrawlResult, named: bool) -> list[str]:
    versions = f" ({pluralise(done.new_versions, 'new version')})" if done.new_versions else ""
    counts = f"{done.stored:,} stored{versions}, {done.unchanged:,} unchanged, {done.skipped:,} skipped"
    name = f"{done.source or ' '.join(done.urls)}: " if named else ""
    lines = [f"{name}Fetched {pluralise(done.fetched, 'page')}: {counts}, {done.failed:,} failed."]
    lines += [f"Stored {pluralise(done.records, 'record')} of these pages."] * bool(done.records)
    for outcome, reasons in (("skipped", done.skipped_reasons), ("failed", done.failed_reasons)):
        lines += [f"{count:>9,} {outcome}: {reason}" for reason, count in reasons.items()]
    lines += [_LIMITS[limit] for limit in done.stopped_by]
    return lines + [f"Run it again for the {done.waiting:,} still waiting."] * bool(done.waiting)


def show_sources(sources: Sequence[SavedSource], options: Namespace) -> int:
    for source in sources:
        if options.json:
            write_json(source)
        else:
            print(one_line(f"{source.name}: {source.kind} {_described(source)}"))
    if not sources:
        say("No source is saved; add one with `simlib sources add NAME URL`.")
    return DONE


def _described(source: SavedSource) -> str:
    if not (plan := source.plan):
        return f"{source.path}, collection {source.collection}"
    usual = Plan(urls=plan.urls)
    own = {name: getattr(plan, name) for name in plan.__struct_fields__ if getattr(plan, name) != getattr(usual, name)}
    details = [name.replace("_", "-") + ("" if value is True else f" {value}") for name, value in own.items()]
    focus = [f"a focus of {pluralise(source.examples, 'example')}"] * bool(source.examples)
    return ", ".join([" ".join(plan.urls), *details, *focus])
