"""How many of the definitions that universal-ctags finds does `symbols` list, and do they stamp?

python tests/bench/definitions.py                      # the held-out packages
python tests/bench/definitions.py Go=deb:golang-github-spf13-cobra-dev --show 20
"""

import argparse
import json
import random
import re
import subprocess
from collections import Counter

from published import fetch, files_in

from strauss_kb.core.code.source import SourceFile
from strauss_kb.core.code.symbols import symbols_in
from strauss_kb.core.drift.comparison import compare
from strauss_kb.core.drift.stamping import stamped
from strauss_kb.core.format.anchor import Anchor
from strauss_kb.core.format.fingerprints import Baseline

ENDINGS = {
    "C": (".c", ".h"),
    "C++": (".cc", ".cpp", ".hpp", ".h"),
    "C#": (".cs",),
    "Go": (".go",),
    "Java": (".java",),
    "JavaScript": (".js",),
    "Kotlin": (".kt",),
    "PHP": (".php",),
    "Python": (".py",),
    "Ruby": (".rb",),
    "Rust": (".rs",),
    "TypeScript": (".ts",),
}
HELD_OUT = {
    "C": ["deb:libuv1-dev", "sdist:hiredis==3.0.0", "deb:libgit2-dev", "sdist:ujson==5.10.0"],
    "C++": ["deb:librocksdb-dev", "deb:libpoco-dev", "npm:react-native@0.74.0:ReactCommon"],
    "C#": [
        "npm:react-native-windows@0.57.2",
        "npm:com.crowdin.unity-plugin@0.12.0",
        "npm:jp.keijiro.osc-jack@2.0.0",
    ],
    "Java": [
        "conda:openjdk=21:src",
        "npm:@capacitor/android@6.0.0",
        "npm:react-native@0.74.0:ReactAndroid",
    ],
    "Go": [
        "deb:golang-github-gin-gonic-gin-dev",
        "deb:golang-github-prometheus-client-golang-dev",
    ],
    "JavaScript": ["npm:eslint@8.57.0:lib", "npm:mongoose@8.4.0:lib"],
    "Kotlin": ["npm:expo-updates@0.25.17", "npm:react-native-screens@3.31.1"],
    "PHP": ["deb:php-monolog", "deb:php-symfony-console"],
    "Python": ["pypi:rich==13.7.1", "pypi:werkzeug==3.0.3"],
    "Ruby": ["deb:ruby-activerecord", "deb:ruby-mail"],
    "Rust": ["deb:librust-serde-json-dev", "deb:librust-tokio-dev"],
    "TypeScript": ["npm:zod@3.25.76:src/v4", "npm:@trpc/server@10.45.2:src"],
}
# What ctags tags although it defines nothing, by language or for all.
NOT_DEFINITIONS = {
    "": {"package", "packageName"},
    "Python": {"namespace", "unknown", "module"},  # names that an import binds
    "PHP": {"alias", "namespace"},  # the same, and the line that names the file's namespace
}
ANONYMOUS = re.compile(r"__anon|AnonymousClass|[aA]nonymous(Function|Object)|<lambda>")


def tags_of(language, files):
    command = ["ctags", "--output-format=json", "--fields=+nK", f"--language-force={language}"]
    listed = "\n".join(map(str, files))
    output = subprocess.run(
        [*command, "-L", "-"], input=listed.encode(), capture_output=True
    ).stdout
    left_out = NOT_DEFINITIONS[""] | NOT_DEFINITIONS.get(language, set())
    by_file = {}
    for tag in map(json.loads, output.decode(errors="replace").splitlines()):
        if tag["kind"] not in left_out and not ANONYMOUS.match(tag["name"]):
            by_file.setdefault(tag["path"], []).append(tag)
    return by_file


_DECLARED = """
const ts = require(process.argv[1]), found = [];
for (const path of process.argv.slice(2)) {
  const file = ts.createSourceFile(path, ts.sys.readFile(path), ts.ScriptTarget.Latest, true);
  (function visit(node) {
    if (ts.isDeclaration(node) && node.name && !ts.isShorthandPropertyAssignment(node)) {
      const line = file.getLineAndCharacterOfPosition(node.name.getStart()).line + 1;
      found.push(`${path} ${line} ${node.name.text}`, `${path} ${line + 1} ${node.name.text}`);
    }
    ts.forEachChild(node, visit);
  })(file);
}
console.log(JSON.stringify(found));
"""


def confirmed(tags):
    """Those that TypeScript's own parser takes for a declaration. ctags also tags uses."""
    command = ["node", "-e", _DECLARED, fetch("npm:typescript@5.6.3"), *{t["path"] for t in tags}]
    declared = set(json.loads(subprocess.run(command, capture_output=True).stdout))
    return [tag for tag in tags if "{path} {line} {name}".format(**tag) in declared]


def plain(name):
    return re.split(r"::|\.(?=\w)", re.sub(r"""[\s$`'"]""", "", name))[-1]


def stamps(source, symbol, line):
    """Its address takes that line, and the stamp then holds."""
    check = compare(Baseline(Anchor(source.path, symbol.address)), source)
    if not (check.located and check.located.touches(line, line)):
        return False
    return compare(stamped(check, None), source).is_quiet


def measure(language, package, most_files):
    files = files_in(package, *ENDINGS[language])
    files = random.Random(1).sample(files, min(most_files, len(files)))
    tagged = tags_of(language, files)
    for file in files:
        source, by_name = SourceFile.of(file.name, file.read_bytes()), {}
        for symbol in symbols_in(source) or ():
            # ctags calls `impl Display for Pool` by its type, and its chain here is `Pool.Display`.
            for name in symbol.chain[-2 if symbol.kind == "impl" else -1 :]:
                by_name.setdefault(plain(name), []).append(symbol)
        for tag in tagged.get(str(file), ()):
            # Where no semicolon ends a TypeScript declaration, ctags gives the line after it.
            lines = range(tag["line"] - (language == "TypeScript"), tag["line"] + 1)
            named = reversed(by_name.get(plain(tag["name"]), ()))
            there = ((s, line) for s in named for line in lines if s.start <= line <= s.end)
            yield tag, any(stamps(source, symbol, line) for symbol, line in there)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("packages", nargs="*", metavar="LANGUAGE=PACKAGE")
    parser.add_argument("--files", type=int, default=40, help="drawn from each package")
    parser.add_argument("--show", type=int, default=0, help="print this many misses")
    args = parser.parse_args()
    chosen = {}
    for language, _, package in (each.partition("=") for each in args.packages):
        chosen.setdefault(language, HELD_OUT[language] if not package else []).extend(
            filter(None, [package])
        )
    print("| Language | Definitions | Listed and stamped | Missed, by kind |\n|---|--:|--:|---|")
    for language, packages in (chosen or HELD_OUT).items():
        found = [each for package in packages for each in measure(language, package, args.files)]
        missed = [tag for tag, ok in found if not ok]
        kinds = ", ".join(f"{n} {k}" for k, n in Counter(t["kind"] for t in missed).most_common(4))
        share = 1 - len(missed) / len(found)
        print(f"| {language} | {len(found):,} | {share:.1%} | {kinds} |", flush=True)
        if language == "TypeScript":
            real, lost = (
                len(confirmed([tag for tag, _ in found])),
                len(missed and confirmed(missed)),
            )
            print(f"| The same, if its compiler agrees | {real:,} | {1 - lost / real:.1%} | |")
        for tag in random.Random(1).sample(missed, min(args.show, len(missed))):
            print(
                f"    {tag['path']}:{tag['line']} {tag['kind']} {tag['name']}",
                tag.get("pattern", "")[:90],
            )


if __name__ == "__main__":
    main()
