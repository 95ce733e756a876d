"""A slip in a record, the log or a manifest reads as it was meant, or is named."""

import json
import re
from pathlib import Path

import pytest

from strauss_kb.core.format.log import parse_log
from strauss_kb.core.format.text import flatten
from support.driver import ToolError


def record(direct, line, name="a"):
    direct.put_text(f"fact.{name}.md", f"---\ntype: Fact\n{line}\n---\n")


@pytest.mark.parametrize("tags", ["billing, eu", "billing,eu,", "'eu, billing'", "[billing, eu]"])
def test_tags_need_no_brackets(direct, tags):
    record(direct, f"tags: {tags}")
    assert direct.ids("list", "fact", "--tag", "billing", "--tag", "eu") == ["fact.a"]
    assert direct.json("validate") == []
    direct.json("forget", "fact.a")
    assert sorted(direct.frontmatter("fact.a")["tags"]) == ["billing", "eu", "forgotten"]


@pytest.mark.parametrize(
    ("line", "says"),
    [
        ("tags: ['#billing', '#12']", "tag #billing; drop the #"),
        ("Tags: [billing]", "spell it tags"),
        ("stale-after: 2020-01-01", "spell it stale_after"),
        ("straussStatus: rejected", "spell it strauss_status"),
        ("generated: {by: me, at: 14.03.2026}", "14.03.2026, is not a date"),
    ],
)
def test_a_spelling_that_is_not_read_is_named(direct, line, says):
    record(direct, line)
    [finding] = direct.json("validate")
    assert (finding["check"], finding["severity"]) == ("spelling", "warning")
    assert says in finding["note"]


def test_a_no_break_space_after_the_first_key_is_named(direct):
    direct.put_text("fact.a.md", "---\ntype:\xa0fact\ntitle: A\n---\n")
    assert "fact.a.md:2: a no-break space" in direct.text("validate", code=1)


def test_the_newest_record_goes_by_the_instant(direct):
    record(direct, "generated: {by: me, at: 2026-03-14T14:00:00+05:30}")
    link = "strauss_links: {target: fact.a, rel: informs}"
    record(direct, f"generated: {{by: me, at: 2026-03-14T09:00:00Z}}\n{link}", "b")
    assert direct.ids("trace", "fact.b") == ["fact.a", "fact.b"]
    direct.json("pin")
    assert direct.json("stamp", "--json")[0]["newestAt"] == "2026-03-14T09:00:00Z"


LINE = '{"at":"2026-03-14T09:00:00Z","by":"zoë","operation":"write","conceptId":"fact.a"}'


@pytest.mark.parametrize(
    ("line", "says"),
    [
        (LINE.replace("Z", "+01:00").encode(), "not a time in UTC"),
        (LINE.replace('"by"', '"By"').encode(), "by: is required"),
        (f"{LINE}\r{LINE}".encode(), "carriage return"),
        (f"{LINE},".encode(), "one whole JSON object"),
        (LINE.encode("cp1252"), "not UTF-8"),
        (LINE.encode("utf-16-le"), "not UTF-8"),
    ],
)
def test_a_malformed_log_line_has_a_cause(line, says):
    [malformed] = parse_log([line])[0].malformed
    assert says in malformed.cause


def manifest(**fields):
    return json.dumps({"pins": [{"path": ".strauss/kb", **fields}]}, indent=1)


@pytest.mark.parametrize(
    ("text", "says"),
    [
        (manifest(Frozen=True), "spell it frozen"),
        (manifest(mode="FULL"), "Did you mean full?"),
        (manifest().replace("pins", "Pins"), "spell it pins"),
        ('{"context": {"turn": {"budget_tokens": 9}}}', "spell it budgetTokens"),
        (manifest().replace("]", "],"), "trailing comma in object at line 7"),
    ],
)
def test_a_slip_in_a_manifest_is_named(direct, repo, text, says):
    repo.write(".strauss/kb-pins.json", text)
    assert says in direct.run("pins").stderr


def test_the_names_for_provenance_are_ours(direct):
    page = (Path(__file__).parents[3] / "docs/reference/specification.md").read_text()
    rows = re.findall(
        r"^\| `.*\| (.*) \|$", page.partition("MCP and RPC |")[2].split("\n\n")[0], re.M
    )
    tools = [each for row in rows for each in re.findall(r"^`(kb_\w+)`$", row)]
    keys = {each for row in rows for each in re.findall(r"`([a-zA-Z]+)`", row)}
    taken = set()
    for tool in tools:
        with pytest.raises(ToolError, match="Known keys") as refusal:
            direct.call(tool, zzz=1)
        taken |= set(re.findall(r"\w+", str(refusal.value)))
    assert len(tools) == 4 and len(keys) > 8 and keys <= taken


@pytest.mark.parametrize(
    ("typed", "shown"),
    [("👩\u200d💻", "👩\u200d💻"), ("می\u200cروم", "می\u200cروم"), ("a\u200db\u200d", "a b")],
)
def test_a_joiner_stays_only_where_it_spells_something(typed, shown):
    assert flatten(typed) == shown


def test_two_new_names_for_one_record_are_named(direct):
    for slug in "ab":
        direct.put_text(f"fact.{slug}.md", "---\ntype: fact\nstrauss_former_ids: [fact.old]\n---\n")
    assert "fact.a, fact.b were all called fact.old" in direct.run("validate").stdout
