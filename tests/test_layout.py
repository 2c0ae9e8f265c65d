"""The core imports no plugin, and a plugin imports only the core's public names."""

import ast
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PLUGINS = {"agents", "selector", "plugins"}
OUTSIDE = PLUGINS | {f"ensemble_{name}" for name in PLUGINS}


def imports(folder):
    for file in (ROOT / folder).rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                yield from (alias.name.split(".") for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield from ([*node.module.split("."), alias.name] for alias in node.names)


@pytest.mark.parametrize("folder", ["ensemble", *sorted(PLUGINS)])
def test_no_folder_imports_a_plugin_by_name(folder):
    assert [path for path in imports(folder) if path[0] in OUTSIDE] == []


@pytest.mark.parametrize("folder", sorted(PLUGINS))
def test_plugins_keep_out_of_the_engine_and_private_names(folder):
    def is_private(path):
        return path[1:2] in (["engine"], ["cli"], ["plugins"]) or any(n[0] == "_" for n in path)

    assert [path for path in imports(folder) if path[0] == "ensemble" and is_private(path)] == []
