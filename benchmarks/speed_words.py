"""Cut a corpus into words with simlib, rjieba and jieba: MB per CPU-second, and how many Chinese words agree."""

import argparse
import json
import re
import time
from pathlib import Path

import jieba
import rjieba
from harness import HAN, read_rows

from simlib.batching import batches
from simlib.language.lexicon import load_lexicon
from simlib.text.words import split_words

SAMPLE = 20  # jieba itself is slow, and cuts only one document in so many


def spans_of(text: str, words: list[str]) -> set[tuple[int, int]]:
    spans, at = set(), 0
    for word in words:
        spans.add((at, at := at + len(word)))
    return chinese(text, spans)


def chinese(text: str, spans: set[tuple[int, int]]) -> set[tuple[int, int]]:
    return {(start, end) for start, end in spans if re.search(f"[{HAN}]", text[start:end])}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    texts = [row["text"] for row in read_rows(parser.parse_args().corpus)]
    lexicon, sample = load_lexicon(), texts[::SAMPLE]
    split_words([b"warm"], lexicon), rjieba.cut("warm"), jieba.initialize()
    figures = {}
    for name, given, job in (
        ("simlib", texts, lambda batch: split_words([text.encode() for text in batch], lexicon)),
        ("rjieba", texts, lambda batch: [len(rjieba.cut(text)) for text in batch]),
        ("jieba", sample, lambda batch: [len(jieba.lcut(text)) for text in batch]),
    ):
        start = time.process_time()
        for batch in batches(given, len, 1 << 18):
            job(batch)
        spent = time.process_time() - start
        figures[f"{name}_mb_per_cpu_s"] = round(sum(len(text.encode()) for text in given) / 1e6 / spent, 1)
    ours, agreed, total = split_words([text.encode() for text in sample], lexicon), {"simlib": 0, "rjieba": 0}, 0
    for number, text in enumerate(sample):
        truth, words = spans_of(text, jieba.lcut(text)), ours.of(number)
        agreed["simlib"] += len(truth & set(zip(words.starts.tolist(), words.ends.tolist(), strict=True)))
        agreed["rjieba"] += len(truth & spans_of(text, rjieba.cut(text)))
        total += len(truth)
    print(json.dumps(figures | {f"{name}_agrees": round(count / max(total, 1), 4) for name, count in agreed.items()}))


if __name__ == "__main__":
    main()
