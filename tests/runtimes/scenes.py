"""What the scripted agent does, and what it must have been told. Each scene takes a Place."""

import re

from runtimes.model import Call

RECORD = "constraint.keys-hold-the-region"
CLAIM, WHY = "Keys hold the region", "Or one region is served the orders of another."
OLD, NEW = "    return (region, order)", "    return (region, str(order))"
CODE = f"def cache_key(region, order):\n{OLD}\n"
REASON = "The order became text, and the region is still there."
SED = "sed -i '/return/s/order/str(order)/' cache.py"
WRITE = ("write", "constraint", "--title", CLAIM, "--why", WHY, "--anchor", "cache.py#cache_key")
SETTLE = {"conceptIds": [RECORD], "holds": True, "reason": REASON}
RUNTIMES = ("claude-code", "codex", "gemini", "copilot", "cursor", "opencode")


def _begin(place, *setups):
    place.run("git", "init", "-q")
    place.put(place.repo / "cache.py", CODE)
    place.run("strauss-kb", *WRITE, "--resolve")
    for words in setups:
        place.run("strauss-kb", "setup", *words.split())
    place.run("git", "add", "-A")
    place.run("git", "commit", "-qm", "Begin")
    # This starts the server once, so that the daemon has it ready: a script takes no time to think.
    place.run("strauss-kb", "setup", "--check", must_pass=False)


def _told(requests, move, text):
    """How many more times the model saw `text` after that move, counted from 0, than before."""
    return requests[move + 1].count(text) - requests[move].count(text)


def _was_stopped_once(place, requests, move):
    assert _told(requests, move, f"+{NEW}"), "not stopped with the diff"
    assert sum(f"+{NEW}" in each["answer"] for each in place.hook_calls()) == 1, "stopped twice"


def _finish_the_loop(place, folder, before=()):
    agent, first = place.program, len(before)
    moves = [agent.read(folder / "cache.py"), agent.shell(SED), "Done."]
    moves += [agent.kb("kb_settle", SETTLE), "Settled."]
    requests = place.play([*before, *moves])
    assert len(requests) == first + len(moves), f"{len(requests)} requests"
    assert CLAIM in requests[0], "no context at the start"
    assert re.search("Consult and keep this|strauss-kb/SKILL.md", requests[0]), "no skill"
    assert _told(requests, first, WHY) == 1, "not briefed once on reading"
    assert _told(requests, first + 1, RECORD), "not told of the drift"
    _was_stopped_once(place, requests, first + 2)
    place.cwd = folder
    assert REASON in place.run("strauss-kb", "review", "--since", "main", "--format", "text")
    place.run("strauss-kb", "check")
    place.run("strauss-kb", "setup", agent.runtime, "--check")


def loop(place):
    """Read and be briefed, edit in the shell, be stopped, settle. Every runtime is set up."""
    _begin(place, *RUNTIMES)
    _finish_the_loop(place, place.repo)


def worktree(place):
    """The same in a linked worktree, which Claude Code enters after its server has started."""
    _begin(place, place.program.runtime)
    if place.program.name == "claude-code":
        folder = place.repo / ".claude/worktrees/side"
        _finish_the_loop(place, folder, [Call("EnterWorktree", {"name": "side"})])
    else:
        folder = place.folder / "side"
        place.run("git", "worktree", "add", "-q", folder)
        place.cwd = folder
        _finish_the_loop(place, folder)
    assert not place.run("git", "-C", place.repo, "status", "--porcelain", "-uno")


def guard(place):
    """An edit under an unseen constraint is denied once. An agent that won't settle is let go."""
    agent, file = place.program, place.repo / "cache.py"
    _begin(place, f"{agent.runtime} --guard")
    edit = agent.edit(file, OLD, NEW)
    moves = [edit, edit, "Done.", agent.kb("kb_catalog", {}), "It needs your decision."]
    requests = place.play(moves)
    assert len(requests) == len(moves), f"{len(requests)} requests"
    assert _told(requests, 0, WHY), "not denied with the record"
    assert _told(requests, 1, RECORD), "not told of the drift"
    _was_stopped_once(place, requests, 2)
    assert _told(requests, 3, "KB Catalog"), "the server did not answer"
    assert NEW in file.read_text()


def subagent(place):
    """A sub-agent whose command edits and then fails is stopped, and settles."""
    agent = place.program
    _begin(place, agent.runtime)
    moves = [agent.delegate("Change the key."), agent.shell(f"{SED}; false"), "Changed."]
    moves += [agent.kb("kb_settle", SETTLE), "Settled.", "Done."]
    requests = place.play(moves)
    assert len(requests) == len(moves), f"{len(requests)} requests"
    assert CLAIM in requests[1], "no context at the sub-agent's start"
    assert _told(requests, 1, RECORD), "not told of the drift"
    _was_stopped_once(place, requests, 2)
    assert REASON in place.run("strauss-kb", "review", "--since", "main", "--format", "text")


def background(place):
    """The same in the background. Its parent comes to rest meanwhile, and is not stopped."""
    agent, task = place.program, "Change the key."
    _begin(place, agent.runtime)
    own = [agent.shell(SED), agent.shell("sleep 3"), "Changed."]
    own += [agent.kb("kb_settle", SETTLE), "Settled."]
    moves = [agent.delegate(task, background=True), agent.shell("sleep 1"), "Waiting.", "Done."]
    requests = place.play(moves, {task: own})
    assert len(requests) == len(moves) + len(own), f"{len(requests)} requests"
    (stopped,) = [each for each in place.hook_calls() if f"+{NEW}" in each["answer"]]
    assert stopped["payload"]["hook_event_name"] == "SubagentStop"
    assert REASON in place.run("strauss-kb", "review", "--since", "main", "--format", "text")


def teammate(place):
    """Someone who has not installed strauss-kb works in the same repository, undisturbed."""
    agent, file = place.program, place.repo / "cache.py"
    _begin(place, *(f"{each} --guard" for each in RUNTIMES))
    place.uninstall()
    moves = [agent.read(file), agent.edit(file, OLD, NEW), "Done."]
    requests = place.play(moves)
    assert len(requests) == len(moves), f"{len(requests)} requests"
    assert NEW in file.read_text()
    assert "strauss-kb hook" not in requests[-1] and "kb: not found" not in requests[-1]


def scenes_for(program):
    delegating = [subagent] if hasattr(program, "delegate") else []
    delegating += [background] if program.name == "claude-code" else []
    return [loop, worktree, guard, *delegating, teammate]
