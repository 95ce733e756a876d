"""Bases that the TypeScript tool wrote."""

import json
import re

import pytest

from support.driver import split_record
from support.records import TIMESTAMP, pick

TYPESCRIPT = "written-by-typescript-tool"


def copy_base(kb, source):
    for path in source.iterdir():
        kb.put_text(path.name, path.read_bytes())


def records_in(base):
    return {path.stem: split_record(path) for path in sorted(base.glob("*.*.md"))}


def undated(value):
    return json.loads(re.sub(TIMESTAMP, "", json.dumps(value)))


@pytest.mark.parametrize(("name", "count"), [("strauss/kb", 12), (f"{TYPESCRIPT}/base", 17)])
def test_a_sample_reads_whole(kb, samples, name, count):
    copy_base(kb, samples / name)
    records = records_in(kb.base)

    assert kb.run("list").stderr == ""
    assert kb.ids("list") == list(records)
    assert kb.json("load", "--all")["recordCount"] == count
    for record, expected in records.items():
        assert pick([kb.json("show", record)], "frontmatter", "body") == [expected]
    entries = sorted(kb.log(), key=lambda entry: entry["at"])
    assert kb.json("log") == {"entries": entries, "malformed": [], "conflicted": False}


def test_the_only_errors_in_the_samples_are_retired_types(kb, samples):
    older = kb.json("validate", "--bundle", samples / TYPESCRIPT / "base")
    newer = kb.json("validate", "--bundle", samples / "strauss/kb", code=1)

    assert set(pick(older, "check", "severity")) == {("body_link", "warning")}
    errors = [problem for problem in newer if problem["severity"] == "error"]
    assert pick(errors, "check") == ["type"] * 3


def test_every_sample_record_survives_a_change(kb, samples):
    copy_base(kb, samples / "strauss/kb")
    for record, (keys, body) in records_in(kb.base).items():
        kb.json("verify", record, "--note", "Read", actor="human:reader")
        changed = kb.frontmatter(record)
        assert changed.pop("verified")[:-1] == keys.pop("verified", [])
        assert (changed, kb.body(record)) == (keys, body)


def test_replaying_the_inputs_gives_the_same_records(kb, samples):
    steps = json.loads((samples / TYPESCRIPT / "inputs.json").read_text())["steps"]
    expected = records_in(samples / TYPESCRIPT / "base")

    for step in steps:
        printed = kb.text(*step["args"], stdin=step.get("stdin"), actor=step["actor"])
        # That build predates typed links, and kept related ids as sentences only.
        if related := step.get("stdin", {}).get("relatedConceptIds"):
            keys, _ = expected[json.loads(printed)["conceptId"]]
            keys["strauss_links"] = [{"target": id, "rel": "related_to"} for id in related]

    assert undated(records_in(kb.base)) == undated(expected)
    assert set(pick(kb.json("validate"), "check")) == {"link_target"}


def test_unquoted_timestamps_and_flow_style_are_read(kb):
    kb.put_text(
        "decision.cas.md",
        """\
---
type: decision
title: Compare-and-swap rather than a lock
description: A stale lock hold blocks every later writer.
generated: { by: agent, at: 2026-08-16T09:14:00Z }
verified: []
strauss_status: accepted
strauss_anchors:
  - { file: src/kb-store.ts, symbol: KbStore.setStatus }
---
## Decision

Read-modify-write checks a content digest immediately before publishing.
""",
    )
    assert kb.json("validate") == []
    assert pick(kb.json("trace", "decision.cas"), "at") == ["2026-08-16T09:14:00Z"]
    assert kb.ids("query", "setStatus") == ["decision.cas"]
