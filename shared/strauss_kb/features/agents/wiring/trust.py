"""A runtime's own settings that keep it from running what `setup` wrote. They are only read."""

import hashlib
import json
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from strauss_kb.core.disk.files import read_regular
from strauss_kb.core.git.layout import git_folder
from strauss_kb.errors import KbError
from strauss_kb.features.agents.wiring.documents import Document
from strauss_kb.features.agents.wiring.plan import MAX_FILE_BYTES
from strauss_kb.features.agents.wiring.targets import NAME


def obstacles(runtime: str, workspace: Path, home: Path) -> list[str]:
    ask = {"claude-code": _claude_code, "codex": _codex, "gemini": _gemini}.get(runtime)
    return [*ask(workspace, home)] if ask else []


def _claude_code(workspace: Path, home: Path) -> Iterator[str]:
    own = Path(os.environ.get("CLAUDE_CONFIG_DIR") or home / ".claude")
    project = workspace / ".claude"
    files = [project / "settings.local.json", project / "settings.json", own / "settings.json"]
    if file := _decided(files, True, "disableAllHooks"):
        yield f"hooks are off: take disableAllHooks out of {file}"
    for file in files:
        if NAME in _setting(file, list, "disabledMcpjsonServers"):
            yield f"the server is off: take {NAME} out of disabledMcpjsonServers in {file}"


def _codex(workspace: Path, home: Path) -> Iterator[str]:
    config = Path(os.environ.get("CODEX_HOME") or home / ".codex") / "config.toml"
    places = [workspace, *_main_checkout(workspace)]
    if all(_setting(config, str, "projects", str(at), "trust_level") != "trusted" for at in places):
        yield "the project is not trusted: start Codex here, and trust it"
    trusted = _setting(config, dict, "hooks", "state")
    # In a linked worktree, Codex runs the main checkout's hooks.
    file = places[-1] / ".codex/hooks.json"
    skipped = [
        event
        for event, key, digest in _codex_hooks(file)
        if not isinstance(state := trusted.get(f"{file}:{key}"), dict)
        or state.get("trusted_hash") != digest
        or state.get("enabled") is False
    ]
    if skipped:
        yield f"hooks are untrusted or off ({', '.join(skipped)}): trust them in Codex's /hooks"


def _codex_hooks(file: Path) -> Iterator[tuple[str, str, str]]:
    """Each hook of ours that is in setup's form, with the key and the hash that Codex gives it."""
    for event in _setting(file, dict, "hooks"):
        name = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", event).lower()
        for at, group in enumerate(_setting(file, list, "hooks", event)):
            match group:
                case {"hooks": [{"command": str(command), "timeout": _} as handler]} if (
                    command.startswith(f"{NAME} hook ") and len(handler) == 3
                ):
                    identity = group | {"event_name": name, "hooks": [handler | {"async": False}]}
                    text = json.dumps(identity, sort_keys=True, separators=(",", ":"))
                    digest = hashlib.sha256(text.encode()).hexdigest()
                    yield event, f"{name}:{at}:0", f"sha256:{digest}"


def _main_checkout(workspace: Path) -> list[Path]:
    main, is_linked, _ = str(git_folder(workspace)).rpartition("/.git/worktrees/")
    return [Path(main).resolve()] if is_linked else []


def _gemini(workspace: Path, home: Path) -> Iterator[str]:
    own = Path(os.environ.get("GEMINI_CLI_HOME") or home) / ".gemini"
    files = [workspace / ".gemini/settings.json", own / "settings.json"]
    if file := _decided(files, False, "hooksConfig", "enabled"):
        yield f"hooks are off: take hooksConfig.enabled out of {file}"
    if _decided(files[1:], False, "security", "folderTrust", "enabled"):
        return
    rules = {
        Path(folder).parent if rule == "TRUST_PARENT" else Path(folder): rule != "DO_NOT_TRUST"
        for folder, rule in _setting(own / "trustedFolders.json", dict).items()
    }
    if not next((rules[at] for at in (workspace, *workspace.parents) if at in rules), False):
        yield "the folder is not trusted: start Gemini CLI here, and trust it"


def _decided(files: list[Path], value: bool, *keys: str) -> Path | None:
    """The first file that has the setting, if it has that value."""
    for file in files:
        if (found := _value(file, keys)) is not None:
            return file if found is value else None
    return None


def _setting(file: Path, kind: type, *keys: str) -> Any:
    return found if isinstance(found := _value(file, keys), kind) else kind()


def _value(file: Path, keys: tuple[str, ...]) -> Any:
    try:
        return Document(file.name, read_regular(file.resolve(), MAX_FILE_BYTES)).get(keys)
    except (OSError, KbError):
        return None
