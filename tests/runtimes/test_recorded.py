"""What the real runtimes sent to the hook, played again. `run.py --record` renews it."""

import json
from pathlib import Path

import pytest

from runtimes.programs import PROGRAMS
from runtimes.scenes import CLAIM, CODE, NEW, RECORD, SETTLE, WHY, WRITE

RECORDED = sorted(Path(__file__).with_name("recorded").glob("*.jsonl"))
# Where each runtime was seen to take text, a denial and a block from.
NESTED = "hookSpecificOutput.additionalContext"
DENIED = ("hookSpecificOutput.permissionDecision", "hookSpecificOutput.permissionDecisionReason")
BLOCKED = ("decision", "reason")
READS = {
    "claude-code": (NESTED, DENIED, "block"),
    "codex": (NESTED, DENIED, "block"),
    "gemini": (NESTED, BLOCKED, "deny"),
    "copilot": ("additionalContext", DENIED, "block"),
    "opencode": (NESTED, DENIED, "block"),
}
HEARD = {
    "loop": ["context", "brief", "drift", "stop"],
    "guard": ["context", "denial", "drift", "stop"],
    # At the end its parent hears that the record has changed.
    "subagent": ["context", "context", "drift", "stop", "news"],
}


def field(answer, path):
    for key in path.split("."):
        answer = answer.get(key, {})
    return answer or ""


def play(kb, repo, recording):
    """Each call with its answer. The code, and the settling, follow the recording."""
    code = kb.root / "cache.py"
    code.write_text(CODE)
    repo.commit()
    kb.text(*WRITE, "--resolve")
    kb.text("pin", ".strauss/kb")
    for line in recording.read_text().replace("{ROOT}", str(kb.root)).splitlines():
        call = json.loads(line)
        if code.read_text() != call["code"]:
            code.write_text(call["code"])
        if "kb_settle" in call["payload"].get("tool_name", ""):
            kb.call("kb_settle", **SETTLE)
        yield call, json.loads(kb.text(*call["argv"], stdin=call["payload"]) or "{}")


@pytest.mark.parametrize("recording", RECORDED, ids=lambda path: path.stem)
def test_a_real_session(direct, repo, recording):
    program, scene = recording.stem.split(".")
    runtime = PROGRAMS[program].runtime
    context, (denial, denial_reason), block = READS[runtime]
    heard = []
    for call, answer in play(direct, repo, recording):
        payload = call["payload"]
        if call["argv"][1] != runtime:
            assert answer == {}, "another runtime's hook must be silent"
        elif "stop_hook_active" in payload and answer:
            assert answer["decision"] == block and f"+{NEW}" in answer["reason"]
            heard.append("stop")
        elif field(answer, denial) == "deny":
            assert WHY in field(answer, denial_reason)
            heard.append("denial")
        elif answer and "tool_name" not in payload:
            assert CLAIM in field(answer, context)
            heard.append("context")
        elif answer:
            text = field(answer, context)
            assert RECORD in text
            heard.append("drift" if "kb_settle" in text else "brief" if WHY in text else "news")
    assert heard == HEARD[scene]


def test_every_runtime_that_can_be_run_is_recorded():
    assert {f"{name}.loop" for name in PROGRAMS} <= {path.stem for path in RECORDED}
