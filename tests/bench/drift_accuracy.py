"""False alarms after real formatters, and real edits missed, on published source.

    python tests/bench/drift_accuracy.py [--tuning] [LANGUAGE[=PACKAGE,...]] ...

Nothing in the packages is run. See docs/accuracy.md, and published.py for how to name a package.
"""

import argparse
import difflib
import random
import sys
from collections import Counter
from functools import partial
from pathlib import Path

import blind_edits
import formatters
from own_parsers import PARSERS
from published import STORE, files_in
from real_edits import edited

from strauss_kb.core.code.digests import digest
from strauss_kb.core.code.outlines.outline import FUNCTIONS
from strauss_kb.core.code.outlines.table import kind_of, outlined
from strauss_kb.core.code.source import SourceFile
from strauss_kb.core.drift.comparison import compare
from strauss_kb.core.drift.stamping import stamped
from strauss_kb.core.format.anchor import Anchor
from strauss_kb.core.format.fingerprints import Baseline

# The endings of files, the packages that rules were tuned on, and those that were held out.
LANGUAGES = {
    "c": (
        ".c",
        "sdist:hiredis==3.0.0 sdist:psutil",
        "sdist:brotli==1.1.0 sdist:pycryptodome==3.20.0:src",
    ),
    "cpp": (
        ".cpp .cc .h",
        "deb:libfmt-dev npm:react-native@0.72.0:ReactCommon",
        "deb:libabsl-dev sdist:kiwisolver==1.4.5",
    ),
    "java": (
        ".java",
        "npm:react-native@0.72.0:ReactAndroid npm:cordova-android@12.0.1",
        "conda:openjdk=17:src/java.base npm:@capacitor/android@6.0.0",
    ),
    "php": (
        ".php",
        "deb:php-twig deb:php-getid3 deb:php-pear",
        "deb:php-monolog deb:php-symfony-console",
    ),
    "python": (".py", "pypi:click==8.1.7", "pypi:werkzeug==3.0.3 pypi:sphinx==6.2.1"),
    "ruby": (".rb", "deb:ruby-rack deb:ruby-mail", "deb:ruby-activerecord deb:ruby-net-ssh"),
    "rust": (
        ".rs",
        "deb:librust-regex-syntax-dev deb:librust-serde-json-dev",
        "deb:librust-tokio-dev deb:librust-rayon-dev",
    ),
    "go": (
        ".go",
        "deb:golang-github-spf13-cobra-dev deb:golang-github-miekg-dns-dev",
        "deb:golang-github-gin-gonic-gin-dev deb:golang-github-prometheus-client-golang-dev",
    ),
    "javascript": (
        ".js",
        "npm:express@4.21.2:lib",
        "npm:mongoose@8.4.0:lib npm:eslint@8.57.0:lib",
    ),
    "typescript": (
        ".ts",
        "npm:rxjs@7.8.1:src npm:mobx@6.12.0:src npm:@tanstack/query-core@5.40.0:src",
        "npm:zod@3.25.76:src/v4 npm:@trpc/server@10.45.2:src",
    ),
    "tsx": (
        ".tsx",
        "npm:sanity@3.60.0:src",
        "npm:@medusajs/dashboard@2.4.0:src npm:ra-ui-materialui@5.4.0:src",
    ),
    "c_sharp": (
        ".cs",
        "npm:react-native-windows@0.57.2 sdist:pythonnet==3.0.3:src",
        "npm:com.crowdin.unity-plugin@0.12.0 npm:jp.keijiro.osc-jack@2.0.0",
    ),
    "kotlin": (
        ".kt",
        "npm:expo-updates@0.25.17 npm:expo-modules-core@1.12.26",
        "npm:react-native-screens@3.31.1 npm:react-native-vision-camera@4.5.0",
    ),
    "solidity": (
        ".sol",
        "npm:@openzeppelin/contracts@5.0.2",
        "npm:@aave/core-v3@1.19.3 npm:solmate@6.2.0",
    ),
    "swift": (
        ".swift",
        "npm:expo-modules-core@1.12.26",
        "npm:@capacitor/ios@6.0.0 npm:react-native-vision-camera@4.5.0",
    ),
    "scala": (
        ".scala",
        "debsrc:scala-xml",
        "debsrc:scala:src/library debsrc:scala-parser-combinators",
    ),
    "lua": (".lua", "deb:lua-penlight", "deb:luarocks deb:neovim-runtime"),
    "elixir": (
        ".ex",
        "debsrc:elixir-lang:lib/mix",
        "debsrc:elixir-lang:lib/elixir debsrc:elixir-lang:lib/ex_unit",
    ),
    "ocaml": (".ml", "debsrc:ocaml-re", "debsrc:ocaml:stdlib debsrc:ocamlgraph"),
    "bash": (
        ".sh",
        "debsrc:libtool debsrc:lvm2:test debsrc:git:t debsrc:dracut",
        "debsrc:systemd:test debsrc:openssh:regress",
    ),
    "yaml": (".yml .yaml", "debsrc:systemd pypi:nebari", "pypi:ansible-core==2.17.0 debsrc:grpc"),
    "json": (".json", "debsrc:grpc debsrc:hugo", "pypi:prowler==4.0.0 pypi:cfn-lint==0.83.0"),
    "toml": (".toml", "debsrc:hugo", "debsrc:cargo"),
    "ini": (".ini .cfg", "pypi:ansible-core==2.17.0", "sdist:xarray==2023.1.0 debsrc:nova"),
    "markdown": (".md", "debsrc:systemd", "debsrc:cargo debsrc:grpc"),
    "make": ("Makefile .mk", "debsrc:git debsrc:lvm2", "npm:react-native@0.66.0 debsrc:ocaml"),
    "docker": ("Dockerfile", "debsrc:docker.io", "debsrc:grpc"),
    "sql": (
        ".sql",
        "deb:postgresql-15 pypi:litellm-proxy-extras==0.2.6",
        "pypi:matrix-synapse==1.110.0 npm:@supabase/stripe-sync-engine@0.39.0",
    ),
    "hcl": (".tf", "pypi:mlstacks", "pypi:nebari"),
    "graphql": (
        ".graphql",
        "npm:@vendure/core@3.0.0",
        "npm:@reactioncommerce/api-plugin-carts@1.3.5 "
        "npm:@reactioncommerce/api-plugin-products@1.3.1",
    ),
    "proto": (".proto", "debsrc:docker.io", "pypi:googleapis-common-protos debsrc:grpc"),
    "css": (".css", "pypi:django==5.2", "npm:@docusaurus/theme-classic@3.6.0:src"),
    "notebook": (".ipynb", "sdist:datashader==0.16.0", "sdist:holoviews==1.19.1"),
    "component": (
        ".vue .svelte",
        "npm:vitepress@1.3.0",
        "npm:primevue@4.0.0 npm:carbon-components-svelte@0.85.0",
    ),
}
KINDS = FUNCTIONS - {"prototype"} | {"class", "struct", "interface", "trait", "enum"}
MOST_IN_A_FILE = 25
MOST_BYTES = 40_000


def anchorable(language, source):
    """Its definitions by their addresses. A style sheet has none, and is anchored whole."""
    names = outlined(source.path, source.text)
    if language == "css":
        return {None: None}
    if language in PARSERS:
        fits = partial(blind_edits.has_its_lines, names.outline)
        return {names.of(each): each for each in names.outline.definitions[:500] if fits(each)}
    return {names.of(each): each for each in names.outline.definitions if each.kind in KINDS}


def sample(package, language, wanted, chance):
    """Files, each with the addresses of some of its definitions."""
    files = files_in(package, *LANGUAGES[language][0].split(), most_bytes=MOST_BYTES)
    for file in chance.sample(files, len(files)):
        source = SourceFile.of(file.name, file.read_bytes())
        if not isinstance(source, SourceFile):
            continue
        found = anchorable(language, source)
        if chosen := chance.sample(sorted(found), min(len(found), MOST_IN_A_FILE, wanted)):
            yield file, source, {symbol: found[symbol] for symbol in chosen}
        if not (wanted := wanted - len(chosen)):
            return


def words_of(check):
    names = outlined(check.source.path, check.source.text)
    found = names.resolve(check.anchor.symbol) if check.anchor.symbol else [None]
    leaves = [names.outline.leaves(each) for each in found] if isinstance(found, list) else []
    return [repr(leaf.joint + leaf.text[2:])[1:-1] for each in leaves for leaf in each]


def show(fault, file, before, after, options):
    print(f"  {fault}: {file.name} {before.anchor.symbol} {after.reason or ''}", file=sys.stderr)
    if options.diffs:
        changes = difflib.unified_diff(words_of(before), words_of(after), n=3, lineterm="")
        print("   ", " ".join(list(changes)[2:])[:300], *after.shifts, file=sys.stderr)


def measure(language, package, options, kinds):
    chance, counts = random.Random(f"{options.seed} {package}"), Counter()
    chosen = list(sample(package, language, options.definitions, chance))
    files = [file for file, _, _ in chosen]
    folder = STORE / "reformatted" / digest(repr(files) + Path(formatters.__file__).read_text())
    styles = formatters.reformatted(language, files, folder)
    for (file, source, found), *texts in zip(chosen, *styles, strict=True):
        restyled = [SourceFile.of(source.path, text) for text in texts]
        for symbol, defined in found.items():
            first = compare(Baseline(Anchor(source.path, symbol)), source)
            if first.state != "unstamped":
                counts["refused"] += 1
                continue
            baseline = stamped(first, "2026-01-01T00:00:00.000Z")
            checks = [compare(baseline, each) for each in restyled]
            counts["stamped"] += 1
            counts["reformatted"] += any(check.lines != first.lines for check in checks)
            if alarm := next((check for check in checks if check.has_drifted), None):
                counts["alarms"] += 1
                show("alarm", file, first, alarm, options)
            if language in PARSERS:
                kind, text = blind_edits.edited(source.text, language, first.located, chance, kinds)
            else:
                kind, text = edited(source.text, kind_of(source.path), defined, chance, kinds)
            if kind:
                counts["edited"] += 1
                kinds[kind] += 1
                if not (check := compare(baseline, SourceFile(source.path, text))).has_drifted:
                    counts["misses"] += 1
                    show(f"MISS ({kind})", file, first, check, options)
    return counts


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("languages", nargs="*", default=LANGUAGES)
    parser.add_argument("--tuning", action="store_true", help="the packages that rules were fit to")
    parser.add_argument("--definitions", type=int, default=250, help="from each package")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--diffs", action="store_true", help="show the words behind each fault")
    options = parser.parse_args()
    columns = "stamped", "refused", "reformatted", "alarms", "edited", "misses"
    print("| Language | Package |", " | ".join(map(str.title, columns)), "|")
    print("|---|---" + "|--:" * len(columns) + "|")
    for each in options.languages:
        language, _, named = each.partition("=")
        kinds = Counter()
        packages = named.replace(",", " ") or LANGUAGES[language][1 if options.tuning else 2]
        for package in packages.split():
            counts = measure(language, package, options, kinds)
            figures = " | ".join(str(counts[column]) for column in columns)
            print(f"| {language} | `{package}` | {figures} |", flush=True)
        print(f"  edits: {dict(kinds)}", file=sys.stderr)


if __name__ == "__main__":
    main()
