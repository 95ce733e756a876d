"""How often `query` finds the answer, by words alone and blended with meaning.

    python tests/bench/search_quality.py SAMPLES [--part tuning] [--model NAME_OR_FOLDER]

The questions in questions.tsv are model-labelled. Tune on `tuning` only, and report `held-out`.
"""

import argparse
import csv
import shutil
import sys
from collections import defaultdict
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))  # for the tests' `support`

from support.driver import DirectKb
from support.environment import hermetic_env, short_directory

IMPORTED = ("adr/madr", "adr/nygard", "okf/acme_retail", "okf/storefront")
COPIED = ("strauss/kb", "written-by-typescript-tool/base")


def questions(part):
    by_kind = defaultdict(list)
    with Path(__file__).with_name("questions.tsv").open() as file:
        for row in csv.DictReader(file, delimiter="\t", restval=""):
            if row["part"] == part:
                by_kind[row["kind"]].append((row["text"], set(row["answers"].split())))
    return by_kind


def base_of(samples, scratch):
    for folder in ("home", "work"):
        (scratch / folder).mkdir()
    kb = DirectKb(scratch / "work", hermetic_env(scratch / "home", scratch))
    for folder in IMPORTED:
        kb.text("import", samples / folder)
    for folder in COPIED:
        for path in (samples / folder).glob("*.*.md"):
            shutil.copyfile(path, kb.base / path.name)
    return kb


def scores(kb, asked):
    """For each measure, whether it held of each question."""

    def within(count, kind):
        return [bool(answers & {*kb.ids("query", text)[:count]}) for text, answers in asked[kind]]

    def looks_unanswered(*kinds):
        texts = [text for kind in kinds for text, _ in asked[kind]]
        return [all(hit.get("weak") for hit in kb.json("query", text)) for text in texts]

    def named_as_close(title):
        written = kb.json("write", "fact", "--title", title, "--why", "It matters.")
        kb.path(written["conceptId"]).unlink()
        return set(written.get("closeIds", ()))

    return {
        "Own words: answer in the top five": within(5, "worded"),
        "Own words: answer first": within(1, "worded"),
        "Exact name: answer first": within(1, "name"),
        "No answer: no hit, or all weak": looks_unanswered("unanswered"),
        "Has an answer: no hit, or all weak": looks_unanswered("worded", "name"),
        "Reworded title: its twin is named": [
            bool(twins & named_as_close(title)) for title, twins in asked["twin"]
        ],
        "New title on a known topic: a record is named": [
            bool(named_as_close(title)) for title, _ in asked["new"]
        ],
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("samples", type=lambda text: Path(text).resolve())
    parser.add_argument("--part", choices=("tuning", "held-out"), default="held-out")
    parser.add_argument("--model", help="a name on the hub, or a folder's absolute path")
    options = parser.parse_args()
    asked = questions(options.part)
    with short_directory() as scratch:
        kb = base_of(options.samples, scratch)
        lexical = scores(kb, asked)
        print(kb.text("setup", "search", *(["--model", options.model] if options.model else [])))
        blended = scores(kb, asked)
    print("| Measure | Of | Words alone | Blended |\n|---|---|---|---|")
    for measure, held in lexical.items():
        print(f"| {measure} | {len(held)} | {sum(held)} | {sum(blended[measure])} |")


if __name__ == "__main__":
    main()
