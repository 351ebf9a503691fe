"""The grammar of expressions, on random trees and random text."""

import ast
import random

import pytest

from regpipe.errors import StudyError
from regpipe.study.expressions.parser import parse
from regpipe.study.expressions.text import as_text
from regpipe.study.expressions.tree import Call, Check, Name, Number, Operation, Prefix, Span, Text

NAMES = ["x", "q1", "Sepal.Length", "Score after", "and", "a`b", "2nd", "年龄", "notes", "Q1[SQ001]", "x²", "in", "e5"]
WORDS = ["F", "Don't know", 'a "b"', "007", "2024-01-31", "a, b)", "-3"]
PIECES = [*"()[]+-*/^,.`\"'<>=!&|²“ ", "and", "or", "not", "to", "in", "is missing", "if(", "mean(", "band(", "has("]


def random_tree(rng, depth):
    def operands(count):
        return tuple(random_tree(rng, depth - 1) for _ in range(count))

    def chain(*signs):
        operators = tuple(rng.choices(signs, k=rng.randint(1, 3)))
        return Operation(operators, operands(len(operators) + 1))

    leaves = [Name(rng.choice(NAMES)), Number(rng.choice([0, 2, 0.5, 1e-7, 1e22])), Text(rng.choice(WORDS))]
    if depth == 0:
        return rng.choice(leaves)
    makers = [
        lambda: chain("+", "-"),
        lambda: chain("*", "/"),
        lambda: Operation((rng.choice(["and", "or"]),), (chain("+", "-"), Prefix("not", *operands(1)))),
        lambda: Operation((rng.choice(["^", "<", ">=", "==", "!="]),), operands(2)),
        lambda: Prefix(rng.choice(["-", "not"]), *operands(1)),
        lambda: Call("if", operands(3)),
        lambda: Call("mean", (*operands(1), Span(*rng.sample(NAMES, 2))), rng.choice([None, 2])),
        lambda: Check(*operands(1), rng.choice(["in", "not in", "contains"]), tuple(rng.sample(WORDS, 2))),
        lambda: Check(*operands(1), "is not missing"),
        lambda: Check(leaves[0], "has", (rng.choice(WORDS),)),
        lambda: rng.choice(leaves),
    ]
    return rng.choice(makers)()


def test_a_trees_text_gives_the_tree_again():
    rng = random.Random(1)
    for _ in range(500):
        tree = random_tree(rng, 4)
        assert parse(as_text(tree)) == tree


def as_python(node):
    """With every bracket written out."""
    match node:
        case Name(name):
            return name
        case Prefix(operator, operand):
            return f"({operator} {as_python(operand)})"
    text = as_python(node.operands[0])
    for operator, operand in zip(node.operators, node.operands[1:], strict=True):
        text = f"({text} {operator.replace('^', '**')} {as_python(operand)})"
    return text


def test_operators_bind_as_pythons_do():
    rng = random.Random(2)
    for _ in range(500):
        sides = []
        for _ in range(2):
            terms = [rng.choice(["", "", "-"]) + rng.choice("abc") for _ in range(rng.randint(1, 5))]
            sides.append(terms[0] + "".join(f" {rng.choice('+-*/^')} {term}" for term in terms[1:]))
        text = f"{rng.choice(['', 'not '])}{sides[0]} < {sides[1]} {rng.choice(['and', 'or'])} c"
        assert ast.dump(ast.parse(as_python(parse(text)))) == ast.dump(ast.parse(text.replace("^", "**")))


def test_any_text_is_read_or_refused():
    rng = random.Random(3)
    outcomes = set()
    for _ in range(3000):
        text = as_text(random_tree(rng, 2))
        at = rng.randrange(len(text) + 1)
        try:
            tree = parse(text[:at] + rng.choice(PIECES) + text[at + rng.randint(0, 3) :])
        except StudyError:
            outcomes.add("refused")
        else:
            outcomes.add("read")
            assert parse(as_text(tree)) == tree
    assert outcomes == {"read", "refused"}


@pytest.mark.parametrize(
    "typed, plain",
    [
        ("a × b ÷ c − d", "a * b / c - d"),
        ("a**2 + b²", "a^2 + b^2"),
        ("IF(a = 1 & b <> 2, “x”, ‘y’)", 'if(a == 1 and b != 2, "x", "y")'),
        ("a ≥ 1 | !(b ≤ 2)", "a >= 1 or not b <= 2"),
        ("Q1[SQ001]+.5", "`Q1[SQ001]` + 0.5"),
        ("days(2024-01-31, b)", 'days("2024-01-31", b)'),
        ("x does not contain Cat", 'x not contains "Cat"'),
    ],
)
def test_other_programs_spellings(typed, plain):
    assert as_text(parse(typed)) == plain


@pytest.mark.parametrize(
    "text, words",
    [
        ("__import__('os')", "no function"),
        ("[c for c in x]", "cannot be read"),
        ("Score after - 1", "backticks"),
        ("x * 0,5", "with a point"),
        ("(a + b", "closing bracket"),
        ("a +", "ends too soon"),
        ("mean(q1:q5)", "q1 to q5"),
        ("x - mean(x)", "grand_mean"),
        ("ln(x)", r"Write log\(x\)"),
        ("sqr(x)", 'Did you mean "sqrt"'),
        ("a and b or c", "brackets"),
        ("if(edu == 2 or 1, 1, 0)", "whole test"),
        ("x %in% c(1, 2)", r"x in \[1, 2\]"),
        ("is.na(x)", "x is missing"),
        ("MEAN.3(a to e)", "at_least = 3"),
        ("mean(a, b, na.rm = TRUE)", "at_least"),
        ("18 < age < 30", "one comparison"),
        ("band(x, 18,5, 25)", "rising order"),
        ("band(x, y)", "as numbers"),
        ("log(x, 2)", r"as in log\(x\)"),
        ("log(a to b)", r"as in log\(x\)"),
        ("round(x, 0.5)", "as in round"),
        ("1e999", "too large"),
        pytest.param("-" * 60 + "x", "50 deep", id="deep"),
        pytest.param("x+" * 5000 + "x", "10,000 characters", id="long"),
    ],
)
def test_a_refusal_names_its_fix(text, words):
    with pytest.raises(StudyError, match=words):
        parse(text)
