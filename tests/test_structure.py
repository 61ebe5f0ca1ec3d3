"""What import-linter's contracts cannot say about the source."""

import ast
import subprocess
import sys
from graphlib import TopologicalSorter
from pathlib import Path

import bot

ROOT = Path(bot.__file__).parent
MODULES = {
    ".".join(path.relative_to(ROOT.parent).with_suffix("").parts).removesuffix(".__init__"): tree
    for path in ROOT.rglob("*.py")
    for tree in [ast.parse(path.read_text("utf-8"))]
}
PLUMBING = {
    "read",
    "read_apart",
    "write",
    "think",
    "browse",
    "inbox",
    "committing",
    "database",
    "commit",
}


def imported(tree):
    """Also within functions, and for type checking alone."""
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom):
            for name in (f"{node.module}.{alias.name}" for alias in node.names):
                yield name if name in MODULES else node.module
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


def test_no_files_import_each_other():
    graph = {name: MODULES.keys() & imported(tree) for name, tree in MODULES.items()}
    assert len(list(TopologicalSorter(graph).static_order())) == len(MODULES)


def test_front_ends_use_only_verbs():
    used = [
        (name, ast.unparse(node))
        for name, tree in MODULES.items()
        if name.startswith(("bot.cli", "bot.discord"))
        for node in ast.walk(tree)
        if isinstance(node, ast.Attribute) and "server" in ast.unparse(node.value)
        if node.attr in PLUMBING
    ]
    assert not used


def test_pillow_is_not_loaded_at_start_up():
    check = (
        "import sys, bot.cli, bot.discord.service, bot.discord.commands; exit('PIL' in sys.modules)"
    )
    assert not subprocess.run(
        [sys.executable, "-c", check], cwd=ROOT.parent, check=False
    ).returncode
