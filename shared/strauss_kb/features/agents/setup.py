"""`setup`: wire the base into an agent runtime or git, or take it out again."""

import os
from pathlib import Path
from typing import Annotated, Literal, get_args

from strauss_kb.core.disk.files import is_inside
from strauss_kb.core.disk.publish import stop_signals_held
from strauss_kb.core.verb.all_bases import bases_in_tree
from strauss_kb.core.verb.command import Params, Result, arg, command
from strauss_kb.core.verb.request import Request
from strauss_kb.core.workspace.root import BASE, home
from strauss_kb.errors import KbError
from strauss_kb.features.agents.runtimes.runtime import Runtime
from strauss_kb.features.agents.runtimes.table import RuntimeName, runtime_named, runtimes
from strauss_kb.features.agents.wiring import checkup
from strauss_kb.features.agents.wiring.git_driver import driver_steps
from strauss_kb.features.agents.wiring.git_hook import GitHook
from strauss_kb.features.agents.wiring.plan import Action, Plan
from strauss_kb.features.agents.wiring.targets import NAME, PIN, Choices, entries_for, wire
from strauss_kb.features.agents.wiring.trust import obstacles
from strauss_kb.features.writing.api import create_base, keep_formatters_off


class Setup(Params):
    runtime: Annotated[
        Literal[RuntimeName, "git"] | None,
        arg("An agent runtime, or git. With none, list those that the workspace uses.", word="one"),
    ] = None
    dry_run: Annotated[bool, arg("Say what would change, and write nothing.")] = False
    remove: Annotated[bool, arg("Take out what setup added. The base stays.")] = False
    check: Annotated[bool, arg("Try the wiring, and exit 1 if something is wrong.")] = False
    deny_reads: Annotated[bool, arg("Have the hook deny raw reads of record files.")] = False
    guard: Annotated[bool, arg("Have the hook deny, once, an edit under an unseen rule.")] = False
    no_stop: Annotated[bool, arg("Let the agent finish with its drift unsettled.")] = False

    @property
    def choices(self) -> Choices:
        return Choices(self.deny_reads, self.guard, self.no_stop)


class SetupFile(Result):
    path: str
    action: Action
    entries: list[str]


class Seen(Result):
    runtime: str
    state: checkup.State


class SetUp(Result):
    runtime: str
    dry_run: bool
    removed: bool
    files: list[SetupFile]
    next: list[str]
    runtimes: list[Seen] | None = None  # given by a listing and by a check
    problems: list[str] | None = None  # given by a check


def _text(result: SetUp) -> str:
    if result.problems is not None:
        names = ", ".join(each.runtime for each in result.runtimes or ())
        return "\n".join(result.problems or [f"Nothing is wrong with the wiring for {names}."])
    if result.runtimes is not None:
        seen = [f"{each.runtime:13}{each.state}" for each in result.runtimes]
        return "\n".join([*(seen or ["No runtime has left its files here."]), "", *result.next])
    if not result.files:
        return f"Nothing to {'remove' if result.removed else 'change'} for {result.runtime}."
    lines = [f"{each.action}  {each.path}  ({', '.join(each.entries)})" for each in result.files]
    closing = ["A dry run: nothing was written."] if result.dry_run else result.next
    return "\n".join([*lines, "", *closing])


@command(
    effect="writes",
    idempotent=True,
    local=True,
    cli_only=True,
    text=_text,
    exit_code=lambda params, result: 1 if result.problems else 0,
)
def setup(request: Request, params: Setup) -> SetUp:
    """Wire the MCP server, the hooks and a skill into an agent runtime, and pin the base.

    It merges into the workspace's files, creates the base if there is none, and is safe to repeat:
    that brings what an earlier release wrote up to date. `setup git` installs a merge driver, and a
    post-commit hook that runs `capture`.
    """
    _refuse_misfits(params)
    if str(request.workspace) == os.path.realpath(home(request.caller)):
        raise KbError("refused", "setup is for one project; run it there, not in your home folder")
    if params.runtime == "git":
        return _setup_git(request, params)
    if params.check:
        return _check(request, params.runtime)
    if not params.runtime:
        advice = f"Run `strauss-kb setup NAME` for any of: {', '.join(get_args(RuntimeName))}, git."
        return SetUp("", False, False, [], [advice], _seen(request))
    return _setup_runtime(request, params, runtime_named(params.runtime))


def _refuse_misfits(params: Setup) -> None:
    changes = ["--remove"] * params.remove + ["--dry-run"] * params.dry_run + params.choices.flags
    if changes and params.check:
        raise KbError("invalid-input", f"--check changes nothing; drop {changes[0]}")
    if changes and not params.runtime:
        raise KbError("invalid-input", f"{changes[0]} needs a runtime; `setup` alone lists them")
    target = runtime_named(params.runtime) if params.runtime not in (None, "git") else None
    if params.deny_reads and not (target and target.search_tools):
        raise KbError("invalid-input", f"{params.runtime} has no hook on reads; drop --deny-reads")
    if params.guard and not (target and target.file_tools):
        raise KbError("invalid-input", f"{params.runtime} has no hook on edits; drop --guard")
    if params.no_stop and not (target and "Stop" in target.events.values()):
        raise KbError("invalid-input", f"{params.runtime} has no hook at a stop; drop --no-stop")


def _seen(request: Request) -> list[Seen]:
    return [
        Seen(each.name, checkup.state_of(request.workspace, each)[0])
        for each in runtimes()
        if any(os.path.lexists(request.workspace / sign) for sign in each.signs)
    ]


def _check(request: Request, name: str | None) -> SetUp:
    names = [name] if name else [e.runtime for e in _seen(request) if e.state != "not set up"]
    seen, problems = (
        [],
        [] if names else ["No runtime is set up here; `strauss-kb setup` lists them."],
    )
    for runtime in map(runtime_named, names):
        state, found = checkup.state_of(request.workspace, runtime)
        if state in ("set up", "out of date"):
            found += obstacles(runtime.name, request.workspace, home(request.caller))
            for notice in checkup.users_own(request.workspace, runtime):
                request.notice(notice)
        seen.append(Seen(runtime.name, state))
        problems += [f"{runtime.name}: {problem}" for problem in found]
    problems += checkup.programs_problems(request.workspace, names)
    return SetUp(name or "", False, False, [], [], seen, problems)


def _setup_runtime(request: Request, params: Setup, target: Runtime) -> SetUp:
    plan = Plan(request.workspace)
    if params.remove:
        entries = entries_for(target, Choices())
        others = [entries_for(other, Choices()) for other in runtimes() if other is not target]
        in_use = {path for theirs in others for path in plan.shared_with(theirs, entries)}
        for entry in entries:
            if plan.real(entry.file) not in in_use:
                plan.remove(entry)
    else:
        wire(plan, target, params.choices)
    for entry in plan.left:
        if entry is not PIN:
            request.notice(f"left your own {entry.label} in {entry.file} as it is")

    files = [SetupFile(file, plan.action(file), labels) for file, labels in plan.edited.items()]
    needs_base = not params.remove and not request.cached(None).base.exists()
    if needs_base:
        files.append(SetupFile(BASE, "create", ["base"]))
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
    if params.check:
        problems = [
            f"git: {request.relative(step.path)} lacks today's {step.label}: "
            "run `strauss-kb setup git`"
            for step in steps
        ]
        seen = [Seen("git", "out of date" if problems else "set up")]
        return SetUp("git", False, False, [], [], seen, [*problems, *checkup.off_path(NAME)])
    if not params.dry_run:
        with stop_signals_held():
            for step in steps:
                step.run()
    files = [SetupFile(request.relative(step.path), step.action, [step.label]) for step in steps]
    advice = (
        []
        if params.remove
        else [
            "Commit any .gitattributes above. Each clone runs `setup git` once.",
            "Add a line such as `Kb-Decision: ...` to a commit message.",
        ]
    )
    return SetUp("git", params.dry_run, params.remove, files, advice if files else [])


def _merged_by_meaning(request: Request) -> dict[Path, list[str]]:
    bases = dict.fromkeys([request.bundle(None), *request.known_bases(), *bases_in_tree(request)])
    patterns = {base: ["*.md"] for base in bases if is_inside(base, request.top)}
    if request.uses_state:
        from strauss_kb.features.state.api import merged_paths

        patterns.setdefault(request.workspace, []).extend(merged_paths(request))
    return patterns
