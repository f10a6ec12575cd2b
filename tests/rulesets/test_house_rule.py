"""Outside the sim, only a `rulesets` folder or module may ask which ruleset a match has."""

import ast
import re
from pathlib import Path

import pytest

from wayfield_protocol.rulesets import DEFAULT_RULESET, SCENARIO_TYPES, ruleset_part

ROOT = Path(__file__).parents[2]
NAMES = set(SCENARIO_TYPES)
CLASSES = {each.__name__ for each in SCENARIO_TYPES.values()} | {
    ruleset_part("wayfield_sim.rulesets", name).__name__ for name in NAMES
}
# The default ruleset's modules are also the shared vocabulary, so anything may import those.
OWN_MODULE = re.compile(f"(?<![a-z])(?:{'|'.join(NAMES - {DEFAULT_RULESET})})(?:e?s)?(?![a-z])")
QUOTED = f"[\"'`](?:{'|'.join(NAMES)})[\"'`]"
SCRIPT_QUESTION = re.compile(
    rf"\.ruleset\s*[!=]=|[!=]=\s*{QUOTED}|{QUOTED}\s*[!=]=|case\s+{QUOTED}"
    rf"|\b(?i:is_?(?:{'|'.join(NAMES)}))\b|rulesets/(?:{'|'.join(NAMES)})\.js"
)


def sources(*patterns):
    paths = {path.relative_to(ROOT) for pattern in patterns for path in ROOT.glob(pattern)}
    found = [p for p in paths if "rulesets" not in (p.stem, *p.parts) and p.parts[0] != "sim"]
    assert len(found) > 20
    return {path: (ROOT / path).read_text("utf-8") for path in sorted(found)}


def mentions_a_ruleset(node):
    return any(
        getattr(each, "id", getattr(each, "attr", None)) in CLASSES
        or (isinstance(each, ast.Constant) and each.value in NAMES)
        for each in ast.walk(node)
    )


def questions(source, may_import=False):
    """The lines that test for a ruleset, or import one's own modules."""
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.Compare() | ast.MatchValue() | ast.MatchClass():
                asks = mentions_a_ruleset(node)
            case ast.Call(func=ast.Name(id="isinstance" | "issubclass")):
                asks = mentions_a_ruleset(node)
            case ast.Dict(keys=keys):
                asks = any(key and mentions_a_ruleset(key) for key in keys)
            case ast.Import() | ast.ImportFrom():
                asks = not may_import and OWN_MODULE.search(ast.unparse(node))
            case _:
                asks = False
        if asks:
            yield node.lineno


def test_no_python_asks():
    exports = Path("wayfield/__init__.py")
    found = [
        f"{path}:{line}"
        for path, text in sources("wayfield/**/*.py", "*/wayfield_*/**/*.py").items()
        if path != exports
        for line in questions(text, may_import=bool(OWN_MODULE.search(path.stem)))
    ]
    assert found == []


def test_no_javascript_asks():
    scripts = sources("clients/web/**/*.js", "clients/js/src/*.js")
    assert [path for path, text in scripts.items() if SCRIPT_QUESTION.search(text)] == []


@pytest.mark.parametrize(
    "source",
    [
        "isinstance(scenario, Scenario)",
        "isinstance(game, wayfield.HexBattle | None)",
        "type(scenario) is HexScenario",
        "table.get('ruleset') == 'hex'",
        "name in ('rts',)",
        "{'hex': draw}[name]",
        "match scenario:\n case HexScenario(): pass",
        "from wayfield_maps.hex_picture import HexPicture",
    ],
)
def test_the_rule_sees_a_question_in_python(source):
    assert list(questions(source)) != []


@pytest.mark.parametrize(
    "source",
    ["world.isHex", 'name === "hex"', "scenario.ruleset !== other", 'from "./rulesets/hex.js"'],
)
def test_the_rule_sees_a_question_in_javascript(source):
    assert SCRIPT_QUESTION.search(source)
