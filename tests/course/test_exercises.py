"""Each check must tell the solution from the slips that students make."""

from collections import Counter

import nbformat
import numpy as np
import pytest
from scipy import stats

from lsc_core import course
from lsc_core._support.files import SHIPPED
from lsc_core.course.draws import DRAWS
from lsc_core.course.exercises import CASES

SOLUTIONS = {
    cell.source.split("(")[0].removeprefix("def "): cell.source.split("course.check")[0]
    for path in SHIPPED.glob("notebooks/course/solutions/*.ipynb")
    for cell in nbformat.read(path, 4).cells
    if cell.cell_type == "code" and "course.check" in cell.source
}

# A part of the solution, and what a student might write in its place.
SLIPS = {
    "path_length": [
        ("len(upwards(a) ^ upwards(b))", "2 if parents.get(a) == parents.get(b) else 3"),
        ("len(upwards(a) ^ upwards(b))", "len(upwards(a) ^ upwards(b)) or 2"),
        ("len(upwards(a) ^ upwards(b))", "len(upwards(a)) + len(upwards(b)) - 2"),
    ],
    "token_coverage": [
        ("sum(n for word, n in counts.items() if word in lexicon)", "3"),
        ("sum(n for", "max(n for"),
        ("sum(counts.values())", "len(counts)"),
    ],
    "kwic": [("max(i - width, 0)", "i - width"), ("token == word", "word in token"), (" + width]", " + 1]")],
    "count_contexts": [
        ("min(i + window + 1, len(tokens))", "i + window + 1"),
        ("max(i - window, 0)", "i - window"),
        ("j != i", "tokens[j] != word"),
    ],
    "shared_contexts": [
        ("np.sign(a) @ np.sign(b)", wrong)
        for wrong in ["a[-1]", "len(a) - 2", "sum((a > 0) == (b > 0))", "sum(a & b > 0)", "(a > 0) @ (b > 0)"]
    ],
    "arc_contexts": [("number - 1", "number % len(sentence)"), ("if number:", "if number > 1:")],
    "pmi_bits": [
        ("np.log2", "np.log"),
        ("np.log2(pair * total / (word * context))", "round(np.log2(pair * total / (word * context)))"),
    ],
    "g_squared": [
        ("axis=1), table.sum(axis=0)", "axis=0), table.sum(axis=1)"),
        ("axis=0", "axis=1"),
        ("table > 0", "table >= 0"),
    ],
    "smoothed": [
        ("np.sum(counts**alpha)", "np.sum(counts) ** alpha"),
        ("counts**", "np.sort(counts)[::-1]**"),
    ],
    "cosine_of": [("np.sqrt((v @ v) * (w @ w))", "(v @ v)"), ("v @ w /", "v @ abs(w) /")],
    "distance_from_cosine": [("np.sqrt", "abs"), ("2 * cosine", "2 * abs(cosine)")],
    "js_divergence": [
        ("np.log2", "np.log"),
        ("(p + q) / 2", "(v + w) / (v + w).sum()"),
        ("(p, q)", "(p, p)"),
    ],
    "rank_correlation": [
        (" + (values.count(value) + 1) / 2", ""),
        ("(values.count(value) + 1) / 2", "values.count(value)"),
        ("ranks(x), ranks(y)", "x, ranks(y)"),
        ("ranks(x), ranks(y)", "ranks(x), stats.rankdata(y, 'ordinal')"),
    ],
    "response_shares": [
        ("n > 1", "n == max(Counter(responses).values())"),
        (".items()", ".most_common(2)"),
        ("len(responses)", "len(set(responses))"),
    ],
    "mean_reciprocal_rank": [
        ("np.mean(1 / ranks)", "1 / np.mean(ranks)"),
        ("[:, None]).sum(axis=1", ").sum(axis=0"),
    ],
    "best_approximation": [("vt[:d]", "vt.T[:d]"), ("u[:, :d] * sigma[:d]", "u[:, :d]")],
    "sgns_step": [
        ("w + rate", "w - rate"),
        ("-w @ c", "-w * c"),
        ("-w @ c", "-abs(w @ c)"),
        ("label - ", "1 - "),
    ],
    "best_dot": [("np.log(k)", "np.log2(k)"), ("np.log(k)", "k")],
    "rotation": [("b.T @ a", "a.T @ b"), ("u @ vt", "u @ vt.T"), ("u @ vt", "np.round(u @ vt)")],
    "referenced_pairs": [
        ("0 <= j", "-1 <= j"),
        ("(i - 1, i + 1)", "(i + 1, i - 1)"),
        (" if word in targets else word", ""),
    ],
    "beyond_noise": [
        ("genuine[word] - shuffled[word]", wrong)
        for wrong in [
            "-shuffled[word]",
            "genuine[word] / shuffled[word]",
            "genuine[word]",
            "abs(genuine[word] - shuffled[word])",
        ]
    ],
    "use_vector": [
        ("i != place", "True"),
        ("i != place", "word != tokens[place]"),
        ("<= window", "< window + (window == 1)"),
        ("abs(i - place)", "(i - place)"),
        ("np.linalg.norm(total)", "np.abs(total).sum()"),
        ("sum(vectors[word]", "sum(vectors[word] / np.linalg.norm(vectors[word])"),
        ("for word in near", "for word in set(near)"),
    ],
    "discoveries": [
        ("rate * rank / len(ranked)", "rate"),
        ("rate * rank /", "rate /"),
        ("rate * rank", "0.05 * rank"),
        ("enumerate(ranked, 1)", "enumerate(ranked)"),
        ("ranked[: max(passing, default=0)]", "ranked[rank - 1] for rank in passing"),
        ("max(passing, default=0)", "len(passing)"),
        ("sorted(p_values, key=p_values.get)", "list(p_values)"),
    ],
    "kappa": [
        ("(same - chance) / (1 - chance)", "same"),
        ("(same - chance) / (1 - chance)", "abs(same - chance) / (1 - chance)"),
        (" / (1 - chance)", ""),
        ("a.count(label) * b.count(label)", "((a + b).count(label) / 2) ** 2"),
        ("a.count(label) * b.count(label)", "(len(a) / len(set(a))) ** 2"),
        ("in set(a)", "in a"),
    ],
}


def checked(name, source, capsys):
    namespace = {"np": np, "stats": stats, "Counter": Counter}
    exec(source, namespace)
    with np.errstate(all="ignore"):
        course.check(namespace[name])
    return capsys.readouterr().out


def test_each_exercise_has_worked_cases_random_cases_and_slips():
    assert SOLUTIONS.keys() == CASES.keys() == DRAWS.keys() == SLIPS.keys()


@pytest.mark.parametrize("name", SLIPS)
def test_the_solution_passes_and_no_slip_does(name, capsys):
    assert checked(name, SOLUTIONS[name], capsys).startswith("Correct")
    for right, wrong in SLIPS[name]:
        assert right in SOLUTIONS[name]
        assert checked(name, SOLUTIONS[name].replace(right, wrong), capsys).startswith("Not right yet"), wrong


@pytest.mark.parametrize("name", DRAWS)
def test_random_cases_have_one_answer_whatever_the_seed(name, capsys, monkeypatch):
    """NumPy may change its streams, and a right answer must stay right."""
    rng, draw = np.random.default_rng(1), DRAWS[name]
    monkeypatch.setitem(CASES, name, [draw(rng) for _ in range(200)])
    assert checked(name, SOLUTIONS[name], capsys).startswith("Correct")
