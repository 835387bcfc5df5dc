"""The checks of the exercises: worked examples, which are easiest to follow, and then random cases."""

from collections.abc import Callable
from copy import deepcopy
from math import log, log2, sqrt
from traceback import extract_tb
from typing import Any

import numpy as np

from lsc_core._support.errors import LscError, suggestion
from lsc_core.course.draws import DRAWS, Case
from lsc_core.notebook.display import say

_DRAWN = 50
_TREE = {"cat": "feline", "lion": "feline", "feline": "animal", "dog": "animal", "animal": "thing"}
_TEXT = ["we", "tax", "tea", "and", "we", "tax", "salt"]
_TURN = np.array([[0.0, 1], [-1, 0]])
_POINTS = np.array([[1.0, 0], [0, 2], [3, 1]])

CASES: dict[str, list[Case]] = {
    # Lesson 1
    "path_length": [(_TREE, "cat", "lion", 2), (_TREE, "cat", "dog", 3), (_TREE, "thing", "cat", 3)],
    "token_coverage": [
        ({"the": 6, "cat": 3, "zorp": 1}, {"cat", "dog"}, 0.3),
        ({"a": 1, "b": 3}, {"b"}, 0.75),
    ],
    "kwic": [
        (_TEXT, "tax", 1, ["we [tax] tea", "we [tax] salt"]),
        (_TEXT, "we", 2, ["[we] tax tea", "tea and [we] tax salt"]),
        (_TEXT, "gin", 2, []),
    ],
    # Lesson 2
    "count_contexts": [
        (_TEXT, "tax", 1, {"we": 2, "tea": 1, "salt": 1}),
        (_TEXT, "we", 2, {"tax": 2, "tea": 2, "and": 1, "salt": 1}),
        (["no", "no", "yes"], "no", 1, {"no": 2, "yes": 1}),
    ],
    "shared_contexts": [
        (np.array([3, 0, 1, 2]), np.array([5, 4, 0, 1]), 2),
        (np.array([2, 0]), np.array([0, 7]), 0),
    ],
    "arc_contexts": [
        ([("cats", 2, "nsubj"), ("purr", 0, "root")], {("purr", "nsubj cats"), ("cats", "nsubj-of purr")}),
        (
            [("pour", 0, "root"), ("hot", 3, "amod"), ("tea", 1, "obj")],
            {("tea", "amod hot"), ("hot", "amod-of tea"), ("pour", "obj tea"), ("tea", "obj-of pour")},
        ),
    ],
    # Lesson 3
    "pmi_bits": [(8, 10, 20, 100, 2), (2, 10, 20, 100, 0), (1, 1, 1, 1024, 10), (1, 40, 20, 100, -3)],
    "g_squared": [
        (np.array([[10, 20], [20, 40]]), 0),
        (np.array([[5, 0], [0, 5]]), 20 * log(2)),
        (np.array([[3, 1], [1, 3]]), 12 * log(1.5) + 4 * log(0.5)),
    ],
    "smoothed": [
        (np.array([16, 1]), 0.75, [8 / 9, 1 / 9]),
        (np.array([9, 4, 1]), 0.5, [1 / 2, 1 / 3, 1 / 6]),
    ],
    # Lesson 4
    "cosine_of": [
        (np.array([3, 4]), np.array([4, 3]), 0.96),
        (np.array([1, 2, 2]), np.array([10, 20, 20]), 1),
        (np.array([1, 0]), np.array([-2, 0]), -1),
    ],
    "distance_from_cosine": [(1, 0), (0, sqrt(2)), (0.5, 1), (-1, 2)],
    "js_divergence": [
        (np.array([2, 6]), np.array([1, 3]), 0),
        (np.array([4, 0]), np.array([0, 1]), 1),
        (np.array([1, 1, 0]), np.array([0, 3, 3]), 0.5),
        (np.array([1, 0]), np.array([1, 1]), 1.5 - 0.75 * log2(3)),
    ],
    # Lesson 5
    "rank_correlation": [
        ([1, 2, 3, 4], [1, 10, 100, 1000], 1),
        ([9, 7, 4, 1], [0.8, 0.3, 0.5, 0.1], 0.8),
        ([1, 2, 2], [1, 2, 3], sqrt(3) / 2),
    ],
    "response_shares": [
        (["cup", "pot", "cup", "cup"], {"cup": 0.75}),
        (["sea", "sail", "sea", "sail", "mast"], {"sea": 0.4, "sail": 0.4}),
    ],
    "mean_reciprocal_rank": [
        (np.array([[0.9, 0.1], [0.8, 0.3]]), 0.75),
        (np.array([[1, 2, 3], [0, 5, 4], [7, 9, 8]]), 11 / 18),
    ],
    # Lesson 6
    "best_approximation": [
        (np.array([[3.0, 0], [0, 1]]), 1, [[3, 0], [0, 0]]),
        (np.array([[2.0, 1], [1, 2]]), 1, [[1.5, 1.5], [1.5, 1.5]]),
        (_POINTS, 2, _POINTS),
    ],
    "sgns_step": [
        (np.array([0.0, 0]), np.array([1.0, 2]), 1, 0.1, [0.05, 0.1]),
        (np.array([log(3), 1]), np.array([1.0, 0]), 0, 1, [log(3) - 0.75, 1]),
    ],
    "best_dot": [(8, 10, 20, 100, 1, log(4)), (8, 10, 20, 100, 4, 0), (2, 10, 20, 100, 5, -log(5))],
    # Lesson 7
    "rotation": [(_POINTS, _POINTS @ _TURN, _TURN.T), (_POINTS, 2 * _POINTS, np.eye(2))],
    "referenced_pairs": [
        (["red", "tape"], {"tape"}, 1990, [("red", "tape"), ("tape_1990", "red")]),
        (["a", "b", "c"], {"a", "b"}, 5, [("a_5", "b"), ("b_5", "a"), ("b_5", "c"), ("c", "b")]),
    ],
    "beyond_noise": [
        ({"a": 0.6, "b": 0.3, "c": 0.5}, {"a": 0.55, "b": 0.1, "c": 0.4}, ["b", "c", "a"]),
        ({"x": 0.2, "y": 0.4}, {"x": 0.3, "y": 0.1}, ["y", "x"]),
    ],
    # Lesson 8
    "use_vector": [
        (
            ["we", "tax", "tea"],
            1,
            1,
            {"we": _POINTS[0], "tax": _POINTS[1], "tea": np.array([2, 4])},
            [0.6, 0.8],
        ),
        (["tax", "a", "tax", "we"], 0, 2, {"we": _POINTS[0], "tax": _POINTS[1]}, [0, 1]),
    ],
    "discoveries": [
        ({"a": 0.004, "b": 0.022, "c": 0.028, "d": 0.045, "e": 0.3}, 0.05, {"a", "b", "c"}),
        ({"x": 0.5, "y": 0.04}, 0.05, set()),
    ],
    "kappa": [
        (["same", "same", "other", "other"], ["same", "same", "other", "same"], 0.5),
        (["same", "same", "same", "other"], ["same", "same", "same", "same"], 0),
        ([1, 2, 3], [2, 3, 1], -0.5),
    ],
}
"""For each exercise's function, some arguments followed by the right answer."""


def check(function: Callable[..., Any]) -> None:
    """Try a student's function on the exercise of the same name, and say how it did."""
    if not callable(function):
        raise LscError("Give check the function itself, as in check(kwic): no quotes, and no call.")
    name = getattr(function, "__name__", repr(function))
    if name not in CASES:
        raise LscError(f"No exercise asks for a function called {name!r}.{suggestion(name, CASES)}")
    with np.printoptions(legacy="1.25"):  # 0.5, and not np.float64(0.5)
        say(_outcome(name, function))


def _outcome(name: str, function: Callable[..., Any]) -> str:
    rng = np.random.default_rng(0)
    cases = [*CASES[name], *(DRAWS[name](rng) for _ in range(_DRAWN))]
    for number, (*arguments, expected) in enumerate(cases):
        wrong = f"Not right yet: {name}({', '.join(map(repr, arguments))}) should give {expected!r}, but"
        try:
            answer = function(*deepcopy(arguments))
        except Exception as error:
            # The first frame is this one, and the second, if the call got that far, is the student's.
            line = "".join(f" at “{frame.line}”" for frame in extract_tb(error.__traceback__)[1:2])
            return f"{wrong} stopped{line} with {type(error).__name__}: {error}."
        if answer is None and number == 0:
            return f"Not answered yet: {name} returns nothing."
        if not _same(answer, expected):
            return f"{wrong} gave {answer!r}."
    return f"Correct: {name} passes all {len(cases)} cases."


def _same(answer: Any, expected: Any) -> bool:
    if isinstance(expected, dict):
        keys = isinstance(answer, dict) and answer.keys() == expected.keys()
        return keys and all(_same(answer[key], expected[key]) for key in expected)
    try:
        if np.size(expected) and np.issubdtype(np.asarray(expected).dtype, np.number):
            return np.shape(answer) == np.shape(expected) and np.allclose(answer, expected, atol=1e-6)
        return bool(answer == expected)
    except TypeError, ValueError:  # an answer of quite another kind
        return False
