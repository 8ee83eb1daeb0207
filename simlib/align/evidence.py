"""Sets the reward for a matching token and the penalty for a miss. The unit is about half a bit."""

import numpy as np

from simlib.jit import Array
from simlib.text.characters import hash_token
from simlib.text.tokens import HAN, Tokens

WORD_REWARD, HAN_REWARD = 10, 5
COMMON_WORD_REWARD, COMMON_HAN_REWARD = 4, 3
MISS = 3  # for each unit of weight that is dropped, added or changed

_COMMON = (
    "a about after all also an and any are as at be been but by can could did do for from had has have he her him his "
    "i if in into is it its may me more my no not of on one or other our out s said she so some such t than that the "
    "their them then there these they this to up was we were what when which who will with would you your "
    "的 一 是 在 不 了 有 和 人 这 中 大 为 上 个 国 我 以 要 他 时 来 们 到 也 就 对 会 年 月 日"
)
_SMALL_NUMBERS = [*map(str, range(100)), "000"]
_COMMON_HASHES = np.array([hash_token(token) for token in [*_COMMON.split(), *_SMALL_NUMBERS]], np.uint64)
_SHIFT, _SLOTS = 48, np.zeros(1 << 16, np.uint64)  # a slot for a hash's top bits, in which no two of those agree
_SLOTS[_COMMON_HASHES >> _SHIFT] = _COMMON_HASHES


def match_rewards(tokens: Tokens) -> Array:
    """Return the reward for matching each token. Stop words and small numbers earn less."""
    is_common = _SLOTS[tokens.hashes >> _SHIFT] == tokens.hashes
    table = np.array([WORD_REWARD, COMMON_WORD_REWARD, HAN_REWARD, COMMON_HAN_REWARD], np.uint8)
    reward: Array = table[2 * (tokens.weights == HAN) + is_common]
    return reward
