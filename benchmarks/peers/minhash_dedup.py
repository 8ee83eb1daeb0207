"""The usual MinHash recipe on datasketch or rensa, behind `simlib dedup`'s contract: minhash_dedup.py LIBRARY dedup …"""

import argparse
import re
import unicodedata
from pathlib import Path

import orjson

TOKEN = re.compile(r"[\u3400-\u9fff]|[^\W_\u3400-\u9fff]+")
INNER_HYPHEN = re.compile(r"-(?<=[a-z]-)(?:\n[ \t]*)?(?=[a-z])")
parser = argparse.ArgumentParser()
parser.add_argument("library", choices=["datasketch", "rensa"])
parser.add_argument("verb")
parser.add_argument("path", type=Path)
parser.add_argument("--threshold", type=float)
parser.add_argument("--out", type=Path)
options = parser.parse_args()

if options.library == "rensa":
    from rensa import RMinHash, RMinHashLSH

    index = RMinHashLSH(threshold=options.threshold, num_perm=128, num_bands=16)

    def sketch(shingles):
        signature = RMinHash(num_perm=128, seed=1)
        signature.update(shingles)
        return signature
else:
    from datasketch import MinHash, MinHashLSH

    index, blank = MinHashLSH(threshold=options.threshold, num_perm=128), MinHash(num_perm=128)

    def sketch(shingles):
        signature = blank.copy()
        signature.update_batch([shingle.encode() for shingle in shingles])
        return signature


options.out.mkdir()
seen = []
with (
    options.path.open("rb") as lines,
    (options.out / "kept.jsonl").open("wb") as kept,
    (options.out / "removed.jsonl").open("wb") as removed,
):
    for line in lines:
        row = orjson.loads(line)
        words = TOKEN.findall(INNER_HYPHEN.sub("", unicodedata.normalize("NFKC", row["text"]).casefold()))
        signature = sketch(list(map(" ".join, zip(words, words[1:], words[2:], words[3:], words[4:], strict=False))))
        similarity, best = max(
            ((signature.jaccard(seen[key][1]), key) for key in index.query(signature)), default=(0, 0)
        )
        if similarity >= options.threshold:
            removed.write(orjson.dumps({"id": row["id"], "kept_id": seen[best][0], "similarity": similarity}) + b"\n")
        else:
            index.insert(len(seen), signature)
            seen.append((row["id"], signature))
            kept.write(line)
