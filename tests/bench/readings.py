"""Each function as its language's own parser reads it.

There are three readings: whole, less annotations, and less the names of local variables too.
"""

import ast
import json
import re
import subprocess
from pathlib import Path

from published import fetch

_FUNCTIONS = ast.FunctionDef, ast.AsyncFunctionDef
# By a decorator's full name. Typer's commands read annotations, and click's never look at them.
_READS_ANNOTATIONS = re.compile(
    r"(?!click\.).*(register|validat|command|callback|\.(get|post|put|patch|delete)$)"
)


def readings(files):
    """For each (path, text), the readings by the function's name."""
    if all(path.endswith(".py") for path, _ in files):
        return [_python(text) for _, text in files]
    command = "node", Path(__file__).with_suffix(".js"), fetch("npm:typescript@5.6.3")
    return json.loads(subprocess.check_output(command, input=json.dumps(files).encode()))


def _python(text):
    found, tree = {}, ast.parse(text)
    erase = _Erase(_imports(tree))
    for name, node in _functions(tree, ""):
        for each in ast.walk(node):
            if (
                isinstance(each, (*_FUNCTIONS, ast.ClassDef))
                and ast.get_docstring(each) is not None
            ):
                del each.body[0]
        three = ast.dump(node), ast.dump(erase.visit(node)), ast.dump(_renamed(node))
        found[name] = [a + b for a, b in zip(found.get(name, [""] * 3), three, strict=True)]
    return found


def _functions(node, prefix):
    for each in ast.iter_child_nodes(node):
        if isinstance(each, _FUNCTIONS):
            yield prefix + each.name, each
        elif not isinstance(each, ast.expr):
            is_class = isinstance(each, ast.ClassDef)
            yield from _functions(each, f"{prefix}{each.name}." if is_class else prefix)


def _imports(tree):
    """The full name of each name that an import binds."""
    found = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            found |= {each.asname: each.name for each in node.names if each.asname}
        elif isinstance(node, ast.ImportFrom):
            module = "." * node.level + (node.module or "")
            found |= {each.asname or each.name: f"{module}.{each.name}" for each in node.names}
    return found


def _selects(annotation):
    return annotation and any(isinstance(each, ast.Call) for each in ast.walk(annotation))


class _Erase(ast.NodeTransformer):
    def __init__(self, imports):
        self._imports, self._in_class = imports, False

    def _reads_annotations(self, decorator):
        called = decorator.func if isinstance(decorator, ast.Call) else decorator
        first, dot, rest = ast.unparse(called).partition(".")
        return _READS_ANNOTATIONS.match(self._imports.get(first, first) + dot + rest)

    def _within(self, node):
        outer, self._in_class = self._in_class, isinstance(node, ast.ClassDef)
        self.generic_visit(node)
        self._in_class = outer
        return node

    def visit_FunctionDef(self, node):
        if any(map(self._reads_annotations, node.decorator_list)):
            return node
        node.returns = node.returns if _selects(node.returns) else None
        return self._within(node)

    visit_AsyncFunctionDef, visit_ClassDef = visit_FunctionDef, _within

    def visit_arg(self, node):
        return node if _selects(node.annotation) else ast.arg(node.arg)

    def visit_AnnAssign(self, node):
        if self._in_class or _selects(node.annotation):
            return node
        return node.value and ast.Assign([node.target], node.value)


def _renamed(function):
    nodes = list(ast.walk(function))
    named = [(n, "id") for n in nodes if isinstance(n, ast.Name)]
    named += [(n, "name") for n in nodes if isinstance(n, ast.ExceptHandler) and n.name]
    bound = {getattr(n, f) for n, f in named if not isinstance(getattr(n, "ctx", None), ast.Load)}
    bound -= {n.arg for n in nodes if isinstance(n, ast.arg)}
    bound -= {name for n in nodes if isinstance(n, ast.Global | ast.Nonlocal) for name in n.names}
    numbers = {}
    for node, field in named:
        if (name := getattr(node, field)) in bound:
            setattr(node, field, numbers.setdefault(name, len(numbers)))
    return function
