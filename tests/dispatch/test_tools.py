"""The `kb_*` form of the verbs, with the TypeScript tool's parameter names."""

import pytest

from support import ToolError
from support.records import links, pick

RECORD = {"slug": "a", "title": "A", "why": "B"}
READS = {
    "show fact.a": {"conceptId": "fact.a"},
    "load fact --budget 900": {"type": "fact", "budgetTokens": 900},
    "load --all --repo-root .": {"all": True, "repoRoot": "."},
    "list fact --tag t": {"type": "fact", "tags": ["t"]},
    "query body --tag t --repo-root .": {"text": "body", "tags": ["t"], "repoRoot": "."},
    "trace fact.a typed-link": {"conceptId": "fact.a", "edges": ["typed-link"]},
    "impact fact.a --depth 1 --rels informs": {
        "conceptId": "fact.a",
        "depth": 1,
        "rels": ["informs"],
    },
    "backlinks risk.b": {"conceptId": "risk.b"},
    "sweep --tag t --terminal --dry-run --json": {"tag": "t", "terminal": True, "dryRun": True},
    "promote --list --json": {"list": True},
    "export --format madr --to adr --json": {"format": "madr", "to": "adr"},
    "log": {},
    "validate": {},
    "schema": {},
    "types": {},
}


def test_a_tool_returns_what_its_verb_prints(kb):
    kb.put("fact.a", tags=["t"], **links(informs="risk.b"))
    kb.put("risk.b")
    for line, arguments in READS.items():
        words = line.split()
        assert kb.call(f"kb_{words[0]}", **arguments) == kb.json(*words), line


def test_markdown_tools_return_the_markdown(kb):
    kb.put("fact.a", tags=["t"])
    assert kb.call("kb_index") == kb.text("index")
    assert kb.call("kb_catalog", tags=["t"]) == kb.text("catalog", "--tag", "t")
    pack = kb.call("kb_pack", conceptId="fact.a", hops=1, maxNodes=1, budgetTokens=900)
    assert pack.startswith("# KB Pack — fact.a\n")


def test_writing_tools_act_on_the_base_they_are_given(kb):
    def call(tool, **arguments):
        return kb.call(tool, bundlePath="kb", **arguments)

    call("kb_write", type="open-question", input=RECORD)
    call("kb_answer", conceptId="open-question.a", answer="Yes")
    call("kb_write_decision", input=RECORD)
    call("kb_no_decision", reason="None")
    call("kb_status", conceptId="decision.a", status="proposed")
    call("kb_supersede", conceptId="decision.none", replacementId="decision.a")
    call("kb_verify", conceptId="decision.a", note="Fine", actor="agent:checker")
    call("kb_promote", conceptIds=["decision.a"], to="other", source="pull/1", force=True)

    assert pick(call("kb_log")["entries"], "operation") == [
        *("write", "answer", "write", "overwrite", "status:proposed"),
        *("supersede", "supersedes", "verify", "promote-out"),
    ]
    assert not kb.base.exists()


def test_a_failed_check_is_an_ordinary_result(kb):
    kb.put("memo.a", stale_after="2020-01-01")
    assert pick(kb.call("kb_validate"), "check") == ["type"]
    report = kb.call("kb_doctor", strict=True, expiringDays=1, unverifiedDays=2, agingDays=3)
    assert (report["healthy"], list(report["thresholds"].values())) == (False, [1, 2, 3])


@pytest.mark.parametrize(
    ("tool", "arguments", "code", "cause"),
    [
        ("kb_show", {"conceptId": "fact.absent"}, "not-found", "fact.absent"),
        ("kb_write", {"type": "fact", "input": RECORD}, "conflict", "fact.a"),
        ("kb_show", {"conceptID": "fact.a"}, "invalid-input", "conceptId"),
        ("kb_load", {"budget": 5}, "invalid-input", "budgetTokens"),
        ("kb_load", {"budgetTokens": 0}, "invalid-input", "budgetTokens"),
        ("kb_list", {"tags": "t"}, "invalid-input", "tags"),
        ("kb_list", {"bundlePath": "a\0b"}, "invalid-input", "bundlePath"),
        ("kb_sweep", {"tag": "t", "terminal": False}, "invalid-input", "terminal"),
    ],
)
def test_an_error_carries_its_code(kb, tool, arguments, code, cause):
    kb.put("fact.a")
    with pytest.raises(ToolError, match=cause) as raised:
        kb.call(tool, **arguments)
    assert raised.value.code == code
