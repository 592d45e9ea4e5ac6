"""The benchmarks are too slow to run here, but must keep up with the code that they measure."""

import ast
from pathlib import Path


def test_all_that_they_import_of_ours_exists():
    trees = (ast.parse(path.read_text("utf-8")) for path in (Path(__file__).parents[1] / "benchmarks").rglob("*.py"))
    imports = [node for tree in trees for node in ast.walk(tree) if isinstance(node, ast.ImportFrom)]
    ours = {(node.module, each.name) for node in imports for each in node.names if node.module.startswith("cuckoo_")}
    assert (
        ours
        and [(module, name) for module, name in ours if not hasattr(__import__(module, fromlist=[name]), name)] == []
    )
