"""`setup`: wire the base into an agent runtime or git, or take it out again."""

import os
from pathlib import Path
from typing import Annotated, Literal

from strauss_kb.core.disk.files import is_inside
from strauss_kb.core.disk.publish import stop_signals_held
from strauss_kb.core.verb.all_bases import bases_in_tree
from strauss_kb.core.verb.command import Params, Result, arg, command
from strauss_kb.core.verb.request import Request
from strauss_kb.core.workspace.root import FOLDER, home
from strauss_kb.errors import KbError
from strauss_kb.features.agents.runtimes.table import RuntimeName, runtime_named, runtimes
from strauss_kb.features.agents.wiring.git_driver import driver_steps
from strauss_kb.features.agents.wiring.git_hook import GitHook
from strauss_kb.features.agents.wiring.plan import Plan
from strauss_kb.features.agents.wiring.targets import PIN, entries_for
from strauss_kb.features.writing.api import create_base, keep_formatters_off

Action = Literal["create", "update", "delete"]


class Setup(Params):
    runtime: Annotated[Literal[RuntimeName, "git"], arg("An agent runtime, or git.", word="one")]
    dry_run: Annotated[bool, arg("Say what would change, and write nothing.")] = False
    remove: Annotated[bool, arg("Take out what setup added. The base stays.")] = False
    deny_reads: Annotated[bool, arg("Have the hook deny raw reads of record files.")] = False


class SetupFile(Result):
    path: str
    action: Action
    entries: list[str]


class SetUp(Result):
    runtime: str
    dry_run: bool
    removed: bool
    files: list[SetupFile]
    next: list[str]


def _text(result: SetUp) -> str:
    if not result.files:
        return f"Nothing to {'remove' if result.removed else 'change'} for {result.runtime}."
    lines = [f"{each.action}  {each.path}  ({', '.join(each.entries)})" for each in result.files]
    closing = ["A dry run: nothing was written."] if result.dry_run else result.next
    return "\n".join([*lines, "", *closing])


@command(effect="writes", idempotent=True, local=True, cli_only=True, text=_text)
def setup(request: Request, params: Setup) -> SetUp:
    """Wire the MCP server, the hooks and a skill into an agent runtime, and pin the base.

    It merges into the workspace's files, creates the base if there is none, and is safe to repeat.
    `setup git` installs a merge driver, and a post-commit hook that runs `capture`.
    """
    if params.deny_reads and (
        params.runtime == "git" or not runtime_named(params.runtime).searches
    ):
        raise KbError("invalid-input", f"{params.runtime} has no hook on reads; drop --deny-reads")
    if str(request.workspace) == os.path.realpath(home(request.caller)):
        raise KbError("refused", "setup is for one project; run it there, not in your home folder")
    if params.runtime == "git":
        return _setup_git(request, params)

    target = runtime_named(params.runtime)
    plan, entries = Plan(request.workspace), entries_for(target, params.deny_reads)
    if params.remove:
        others = [entries_for(other) for other in runtimes() if other is not target]
        in_use = {path for theirs in others for path in plan.shared_with(theirs, entries)}
        for entry in entries:
            if plan.real(entry.file) not in in_use:
                plan.remove(entry)
    else:
        for entry in entries:
            plan.add(entry)
    for entry in plan.left:
        if entry is not PIN:
            request.notice(f"left your own {entry.label} in {entry.file} as it is")

    files = [SetupFile(file, _action(plan, file), labels) for file, labels in plan.edited.items()]
    needs_base = not params.remove and not request.cached(None).base.exists()
    if needs_base:
        files.append(SetupFile(f"{FOLDER}/kb", "create", ["base"]))
    if not params.dry_run:
        with stop_signals_held():
            if needs_base:
                create_base(request, None)
            elif not params.remove:
                keep_formatters_off(request, request.bundle(None))
            plan.apply(request.caller.umask)
    steps = ["Commit these changes.", *([] if params.remove else [target.next_step])]
    return SetUp(target.name, params.dry_run, params.remove, files, steps if files else [])


def _setup_git(request: Request, params: Setup) -> SetUp:
    git, umask = request.codebase(None).git, request.caller.umask
    hook = GitHook(git, umask)
    steps = hook.removing() if params.remove else hook.adding()
    steps += driver_steps(git, _merged_by_meaning(request), umask, remove=params.remove)
    if not params.dry_run:
        with stop_signals_held():
            for step in steps:
                step.run()
    files = [SetupFile(request.relative(step.path), step.action, [step.label]) for step in steps]
    advice = [] if params.remove else ["Add a line such as `Kb-Decision: ...` to a commit message."]
    return SetUp("git", params.dry_run, params.remove, files, advice if files else [])


def _merged_by_meaning(request: Request) -> dict[Path, list[str]]:
    bases = dict.fromkeys([request.bundle(None), *request.known_bases(), *bases_in_tree(request)])
    patterns = {base: ["*.md"] for base in bases if is_inside(base, request.top)}
    if request.uses_state:
        from strauss_kb.features.state.api import merged_paths

        patterns.setdefault(request.workspace, []).extend(merged_paths(request))
    return patterns


def _action(plan: Plan, file: str) -> Action:
    before, after = plan.change(file)
    return "create" if before is None else "delete" if after is None else "update"
