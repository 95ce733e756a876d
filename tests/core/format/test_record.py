import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from strauss_kb.core.format.record import parse_record
from strauss_kb.core.format.yaml_text import ParseError

CLEAN = """\
---
type: fact
title: Café keys 🔑 last an hour
tags:
  - cache
sources:
  - id: rfc
    resource: docs/rfc.md
generated:
  by: agent:writer
  at: '2026-03-02T09:00:00.000Z'
verified:
  - by: human:me
    at: '2026-03-03T09:00:00Z'
stale_after: '2099-01-01'
strauss_status: accepted
---
## Claim

One hour.
"""
# In an order in which any choice of them can be applied.
SAVED = [
    lambda text: text.replace("'", ""),
    lambda text: text.replace("tags:\n  - cache", "tags: cache"),
    lambda text: text.replace("verified:\n  - by", "verified:\n    by"),
    lambda text: text.replace("accepted", "ACCEPTED"),
    lambda text: text.replace("type: fact\n", "type: fact  # a remark\n\n# another\nresource:\n"),
    lambda text: text.replace("  - id: rfc\n    resource", "- id: rfc\n  resource"),
    lambda text: text.replace("title: ", "title: >-\n  "),
    lambda text: text.replace("---\n", "--- \t\n"),
    lambda text: "\n \n" + text,
    lambda text: text.removesuffix("\n"),
    lambda text: text.replace("\n", "\r\n"),
    lambda text: "\ufeff" + text,
]
PIECES = [
    *"\n\r\t :-#'\"[]{},&*!|>?%@`\\\0\x85\xa0\u2028\ufeffé🔑",
    *("---\n", "...\n", ": ", "- ", "\n  ", "&a ", "*a", "!!str ", "<<<<<<< ", "1e99", "0x"),
    *("tags:", "\nstrauss_anchors: ", "\nstrauss_assumption: ", "{file: a, lines: ", "\\ud800"),
]


def read(text):
    return parse_record("fact.a", text.encode())


def reads_or_names_a_line(data):
    try:
        record = parse_record("fact.a", data)
    except ParseError as error:
        assert error.cause and 1 <= error.line <= data.count(b"\n") + 1
    else:
        assert record.fields["type"] == record.meta.type


@given(st.binary() | st.binary().map(lambda head: b"---\ntype: fact\n" + head + b"\n---\n"))
def test_any_bytes_give_a_record_or_a_line(data):
    reads_or_names_a_line(data)


@settings(max_examples=500)
@given(st.lists(st.tuples(st.integers(0, len(CLEAN)), st.integers(0, 9), st.sampled_from(PIECES))))
def test_any_damage_gives_a_record_or_a_line(slips):
    text = CLEAN
    for at, cut, piece in slips:
        text = text[:at] + piece + text[at + cut :]
        reads_or_names_a_line(text.encode())


@given(st.sets(st.integers(0, len(SAVED) - 1)))
def test_any_mix_of_saving_habits_reads_as_the_clean_record(habits):
    text = CLEAN
    for habit in sorted(habits):
        before, text = text, SAVED[habit](text)
        assert text != before
    record, clean = read(text), read(CLEAN)
    assert (record.meta, record.canonical, record.body) == (clean.meta, clean.canonical, clean.body)


# ¶ marks the line to fix.
SLIPS = [
    ("¶title: Rule: no floats\nx: 1", "unquoted colon"),
    ("title: A\n¶  description: B", "indented"),
    ("title: A\n¶wrapped line\nx: 1", "key: value"),
    ("¶title:A\nx: 1", "colon and a space"),
    ("title: A\n\n## Claim\n\n¶Text above a rule.\n", "close the frontmatter"),
    ("¶title: 'Open\nx: 1", "quote is not closed"),
    ("¶title: 'Open\nx: 1\nstale_after: '2099-01-01'", "quote is not closed"),
    ('¶title: "Open\ngenerated:\n  by: "human: me"', "quote is not closed"),
    ("title: 'Wrapped\n  title'\n¶x: a: b", "unquoted colon"),
    ("¶tags: [a, b\nx: 1\ny: 2", "not closed"),
    ("¶tags: [a, b\n", "not closed"),
    ("tags: [\n  'a',\n¶  'b' 'c'\n]", "expected ','"),
    ("¶title: [WIP] Keys\nx: 1", "quote"),
    ("¶title: `key` is short\nx: 1", "quote"),
    ('¶resource: "C:\\Users"', "single quotes"),
    ('¶title: "\\ud83d\\ude00"', "character itself"),
    ("generated:\n¶\tby: me", "tab"),
    ("generated:\n¶\xa0\xa0by: me", "no-break space"),
    ("¶title:\xa0A\nx: 1", "no-break space"),
    ("generated:\n    by: me\n¶  at: now", "indentation"),
    ("title: 🔑🔑🔑🔑\n¶x: \x1b[0m", "control character"),
    ('title: "a\u2028b\x85c"\nx: 1\n¶x: 2', "duplicate key x"),
    ("title: A\n¶strauss_status: acepted", "Did you mean accepted"),
    ("sources:\n  - {id: a, resource: b}\n  -\n¶  - id: c\n    title: d", "resource: is required"),
    ("strauss_anchors:\n- file: a\n- file: b\n¶  symbl: c", "Did you mean symbol"),
    ("verified:\n  by: me\n¶  at: [now]", "expected str"),
]


@pytest.mark.parametrize(("slip", "cause"), SLIPS)
@pytest.mark.parametrize(("lead", "newline"), [("", "\n"), ("\ufeff\n", "\r\n")])
def test_an_error_names_the_line_to_fix(slip, cause, lead, newline):
    text = f"{lead}---\ntype: fact\n{slip}\n---\nBody.\n".replace("\n", newline)
    with pytest.raises(ParseError, match=re.escape(cause)) as raised:
        read(text.replace("¶", ""))
    assert raised.value.line == text.partition("¶")[0].count("\n") + 1
