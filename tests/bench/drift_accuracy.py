"""False alarms and misses of the hash and the fingerprint, on published packages.

    python tests/bench/drift_accuracy.py [pypi:NAME==VERSION | npm:NAME@VERSION[:FOLDER]] ...

Needs uv, npm and their registries. Nothing in the packages is run. See docs/accuracy.md.
"""

import argparse
import ast
import random
import shutil
import subprocess
import sys
import tarfile
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from strauss_kb.core.code.grammar import ENCODING, node_text, parse
from strauss_kb.core.code.locators.located import Located
from strauss_kb.core.code.locators.symbol import definition as defined
from strauss_kb.core.code.locators.symbol import (
    definitions,
)
from strauss_kb.core.code.locators.table import fingerprint, locate
from strauss_kb.core.code.source import SourceFile
from strauss_kb.core.format.anchor import Anchor

PACKAGES = ["pypi:click==8.1.7", "npm:express@4.21.2:lib"]
PRETTIER = "prettier@3.6.2"
TOOLS = Path(sys.executable).parent
SUFFIXES = {"pypi": {".py"}, "npm": {".js", ".jsx", ".mjs", ".ts", ".tsx"}}
STYLES = {
    "pypi": [
        ["--line-length=50", "--config=format.quote-style='single'", "--config=indent-width=2"],
        ["--line-length=160", "--config=format.skip-magic-trailing-comma=true"],
    ],
    "npm": [
        [
            "--print-width=50",
            "--no-semi",
            "--single-quote",
            "--jsx-single-quote",
            "--use-tabs",
            "--arrow-parens=avoid",
            "--quote-props=consistent",
        ],
        ["--print-width=160", "--trailing-comma=none", "--no-bracket-spacing"],
    ],
}
OPERATORS = {
    "+": "-",
    "-": "+",
    "*": "/",
    "<": "<=",
    ">": ">=",
    "<=": "<",
    ">=": ">",
    "+=": "-=",
    "==": "!=",
    "!=": "==",
    "===": "!==",
    "!==": "===",
    "&&": "||",
    "||": "&&",
    "??": "||",
    "and": "or",
    "or": "and",
}
BOOLEANS = {"True": "False", "False": "True", "true": "false", "false": "true"}
OPERATIONS = {"binary_operator", "boolean_operator", "binary_expression"}


def run(*command, cwd):
    return subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.PIPE, text=True).stdout


def fetch(registry, package, folder):
    if registry == "pypi":
        install = ["pip", "install", "-q", "--no-deps", "--only-binary=:all:", "--target=."]
        run(TOOLS / "uv", *install, "--python", sys.executable, package, cwd=folder)
        return folder
    name, _, inner = package.partition(":")
    with tarfile.open(folder / run("npm", "pack", "--silent", name, cwd=folder).strip()) as archive:
        archive.extractall(folder, filter="data")
    return folder / "package" / inner


def reformat(registry, style, folder, paths):
    if registry == "pypi":
        command = [TOOLS / "ruff", "format", "-q", "--isolated", "--no-cache"]
    else:
        command = ["npx", "--yes", PRETTIER, "--write", "--no-config", "--no-editorconfig"]
    run(*command, *style, *paths, cwd=folder)


def functions(source):
    """Symbol and definition of each function, or None where no symbol names it alone."""
    for definition in definitions(source):
        if definition.kind in ("function", "method"):
            named = source.definition(definition.symbol) == definition
            yield definition.symbol if named else None, definition


def edits(node, data):
    """Kind, node and new text of each mutation that could be made at this node."""
    text, parent, parts = node_text(node, data), node.parent, node.named_children
    if not node.is_named and text in OPERATORS and parent.child_by_field_name("left"):
        yield "operator", node, OPERATORS[text]
    elif node.is_named and text in BOOLEANS and node.type in BOOLEANS:
        yield "boolean", node, BOOLEANS[text]
    elif node.type in ("integer", "number") and text.isdigit():
        yield "number", node, str(int(text) + 1)
    elif node.type in ("identifier", "property_identifier"):
        yield "name", node, text + "_"
    elif node.type in ("string_content", "string_fragment"):
        yield "string text", node, "x" + text
        yield "string space", node, text + " "
    elif node.type == "jsx_text" and text.strip():
        yield "markup text", node, text.replace(text.split()[0], text.split()[0] + "x", 1)
    elif node.type in ("argument_list", "arguments") and len(parts) == 2:
        first, second = (node_text(part, data) for part in parts)
        if first != second and not any(part.is_extra for part in parts):
            yield "swap arguments", node, f"({second}, {first})"
    elif node.type == "parenthesized_expression" and parent.type in OPERATIONS:
        operators = [each.child_by_field_name("operator") for each in (parent, parts[0])]
        outer, inner = (each and each.type for each in operators)
        if (outer, inner) in (("*", "+"), ("*", "-"), ("/", "-"), ("&&", "||"), ("and", "or")):
            yield "drop parentheses", node, text[1:-1]
    elif node.type in ("expression_statement", "return_statement"):
        yield "drop statement", node, "pass" if parent.type == "block" else "{}"
        if node.type == "return_statement" and parent.type == "statement_block" and parts:
            yield "break after return", node, text.replace("return", "return\n", 1)


def dedents(node, data):
    """Moves the last statement of an `if` or a loop out of it."""
    if node.type in ("if_statement", "for_statement", "while_statement", "with_statement"):
        block = node.named_children[-1]
        if block.type == "block" and len(block.named_children) > 1:
            last = block.named_children[-1]
            if last.start_point.row == last.end_point.row and not last.is_extra:
                shift = last.start_point.column - node.start_point.column
                yield "dedent", last.start_byte - shift, last.start_byte, ""


def mutations(source, definition):
    """By kind, the edits to the function's body, as byte range and new text."""
    data = source.text.encode(ENCODING)
    root = parse(source.language, source.text).root_node
    function = root.named_descendant_for_byte_range(definition.start_byte, definition.end_byte)
    found = defaultdict(list)
    pending = [function]
    while pending:
        node = pending.pop()
        is_docstring = node.type == "expression_statement" and node.children[0].type == "string"
        if node.is_extra or is_docstring:
            continue
        pending += node.children
        if node_text(node, data) == definition.name:
            continue
        for kind, target, new in edits(node, data):
            found[kind].append((target.start_byte, target.end_byte, new))
        for kind, *edit in dedents(node, data):
            found[kind].append(edit)
    # Parameters can always be added, even to a function with nothing in it.
    holders = [function, *function.named_children]
    parameters = next(filter(None, (n.child_by_field_name("parameters") for n in holders)), None)
    if parameters and not found:
        found["parameter"].append((parameters.start_byte, parameters.end_byte, "(extra)"))
    return found


def mutate(source, symbol, definition, chance):
    """One edit that leaves valid code in which the symbol still resolves."""
    data = source.text.encode(ENCODING)
    options = mutations(source, definition)
    for kind in chance.sample(sorted(options), len(options)):
        for start, end, new in chance.sample(options[kind], min(5, len(options[kind]))):
            text = (data[:start] + new.encode(ENCODING) + data[end:]).decode(ENCODING)
            mutant = SourceFile(source.path, text)
            if is_real(source, mutant) and defined(mutant, symbol):
                return kind, mutant
    return None, None


def is_real(source, mutant):
    if source.language != "python":
        before, after = (parse(s.language, s.text).root_node.has_error for s in (source, mutant))
        return before or not after
    try:
        return ast.dump(ast.parse(source.text)) != ast.dump(ast.parse(mutant.text))
    except SyntaxError:
        return False


def stamps(source, symbol):
    located = locate(source, Anchor(source.path, symbol))
    digest = located.hashed.hash if isinstance(located, Located) else None
    return {"hash": digest, "fingerprint": fingerprint(source, Anchor(source.path, symbol))}


def read(folder, path):
    return SourceFile.of(str(path), (folder / path).read_bytes())


def measure(package, scratch, seed):
    registry, _, name = package.partition(":")
    (scratch / "fetched").mkdir(parents=True)
    original = fetch(registry, name, scratch / "fetched")
    files = sorted(path for path in original.rglob("*") if path.suffix in SUFFIXES[registry])
    paths = [path.relative_to(original) for path in files if path.is_file()]
    copies = [shutil.copytree(original, scratch / f"style{n}") for n in range(2)]
    for style, copy in zip(STYLES[registry], copies, strict=True):
        reformat(registry, style, copy, paths)
    counts, kinds = Counter(), Counter()
    for path in paths:
        source = read(original, path)
        restyled = [read(copy, path) for copy in copies]
        for symbol, definition in functions(source):
            counts["functions" if symbol else "ambiguous"] += 1
            if not symbol:
                continue
            before = stamps(source, symbol)
            afters = [stamps(each, symbol) for each in restyled]
            chance = random.Random(f"{seed} {path} {symbol}")
            kind, mutant = mutate(source, symbol, definition, chance)
            kinds[kind] += 1
            for method, value in before.items():
                faults = {
                    "alarm": any(after[method] != value for after in afters),
                    "miss": bool(mutant) and stamps(mutant, symbol)[method] == value,
                }
                for fault in filter(faults.get, faults):
                    counts[method, fault] += 1
                    if method == "fingerprint":
                        print(f"  {fault}: {path} {symbol}", file=sys.stderr)
    mutated = counts["functions"] - kinds.pop(None, 0)
    print(f"  mutations: {dict(kinds.most_common())}", file=sys.stderr)
    figures = [counts[m, fault] for fault in ("alarm", "miss") for m in ("hash", "fingerprint")]
    return [name, counts["functions"], counts["ambiguous"], *figures[:2], mutated, *figures[2:]]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("packages", nargs="*", default=PACKAGES)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--keep", type=Path, help="a new folder to work in, left for inspection")
    options = parser.parse_args()
    print("| Package | Functions | Ambiguous | False alarms: hash | fingerprint ", end="")
    print("| Mutated | Misses: hash | fingerprint |\n|---" + "|--:" * 7 + "|")
    with tempfile.TemporaryDirectory() as scratch:
        for index, package in enumerate(options.packages):
            row = measure(package, (options.keep or Path(scratch)) / str(index), options.seed)
            print("|", " | ".join(map(str, row)), "|", flush=True)


if __name__ == "__main__":
    main()
