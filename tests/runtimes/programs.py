"""How to install each runtime, start it against the scripted model, and call its tools.

Each one's telemetry and update checks are off, although it has no network to reach.
"""

import json
import subprocess
from contextlib import suppress

from runtimes.model import Call

PROMPT = "Tidy the cache."
SECONDS = 180


class Program:
    name: str
    runtime: str  # the word for `setup`
    package: str
    version: str

    def start(self, place, url):
        """Write its settings into the empty home. Returns its command line and its variables."""
        raise NotImplementedError

    def finish(self, process, model):
        return process.wait(SECONDS)


class ClaudeCode(Program):
    name = runtime = "claude-code"
    package, version = "@anthropic-ai/claude-code", "2.1.358"

    def start(self, place, url):
        allowed = ["--allowedTools", "Bash Agent EnterWorktree mcp__strauss-kb"]
        return ["claude", "-p", PROMPT, "--permission-mode", "acceptEdits", *allowed], {
            "ANTHROPIC_BASE_URL": url,
            "ANTHROPIC_API_KEY": "dummy",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_AUTOUPDATER": "1",
            "DISABLE_ERROR_REPORTING": "1",
            "DISABLE_TELEMETRY": "1",
        }

    def read(self, path):
        return Call("Read", {"file_path": str(path)})

    def edit(self, path, old, new):
        return Call("Edit", {"file_path": str(path), "old_string": old, "new_string": new})

    def shell(self, command):
        return Call("Bash", {"command": command})

    def kb(self, tool, arguments):
        return Call(f"mcp__strauss-kb__{tool}", arguments)

    def delegate(self, task, background=False):
        return Call("Agent", {"description": task, "prompt": task, "run_in_background": background})


class Codex(Program):
    name = runtime = "codex"
    package, version = "@openai/codex", "0.177.3"

    def start(self, place, url):
        config = place.home / ".codex/config.toml"
        place.put(
            config,
            f"""
            model_provider = "script"
            mcp_optional_startup_grace_ms = 60000  # a script is quicker than a server's first start
            check_for_update_on_startup = false
            analytics.enabled = false
            feedback.enabled = false
            otel = {{exporter = "none", metrics_exporter = "none"}}
            features = {{plugins = false, apps = false}}
            projects."{place.repo}".trust_level = "trusted"
            [model_providers.script]
            name = "script"
            base_url = "{url}/v1"
            wire_api = "responses"
            env_key = "SCRIPT_KEY"
            """,
        )
        with config.open("a") as file:
            for hook in self._hooks(place):
                file.write(f'\n[hooks.state."{hook["key"]}"]\n')
                file.write(f'trusted_hash = "{hook["currentHash"]}"\n')
        return ["codex", "exec", "--sandbox", "workspace-write", PROMPT], {"SCRIPT_KEY": "dummy"}

    def _hooks(self, place):
        """What a person sees in /hooks, and trusts there."""
        calls = {
            "initialize": {"clientInfo": {"name": "tests", "version": "0"}},
            "hooks/list": {"cwds": [str(place.cwd)]},
        }
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        with subprocess.Popen(["codex", "app-server"], env=place.env, text=True, **pipes) as server:
            for method, params in calls.items():
                server.stdin.write(json.dumps({"id": method, "method": method, "params": params}))
                print(file=server.stdin, flush=True)
                replies = map(json.loads, server.stdout)
                reply = next(each for each in replies if each.get("id") == method)
            server.stdin.close()
            server.wait(30)
        return reply["result"]["data"][0]["hooks"]

    def read(self, path):
        return self.shell(f"cat {path.name}")

    def edit(self, path, old, new):
        patch = f"*** Begin Patch\n*** Update File: {path.name}\n@@\n-{old}\n+{new}\n*** End Patch"
        return self._through_exec("apply_patch", patch)

    def shell(self, command):
        return self._through_exec("exec_command", {"cmd": command})

    def kb(self, tool, arguments):
        return self._through_exec(f"mcp__strauss_kb__{tool}", arguments)

    def _through_exec(self, tool, argument):
        return Call("exec", f"text(await tools.{tool}({json.dumps(argument)}))")


class Gemini(Program):
    name = runtime = "gemini"
    package, version = "@google/gemini-cli", "0.72.0"

    def start(self, place, url):
        settings = {
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            "privacy": {"usageStatisticsEnabled": False},
            "telemetry": {"enabled": False},
            "security": {"auth": {"selectedType": "gemini-api-key"}},
        }
        place.put(place.home / ".gemini/settings.json", json.dumps(settings))
        trusted = {str(place.cwd): "TRUST_FOLDER"}
        place.put(place.home / ".gemini/trustedFolders.json", json.dumps(trusted))
        words = ["gemini", "-p", PROMPT, "--model", "gemini-2.5-pro", "--approval-mode", "yolo"]
        return words, {"GOOGLE_GEMINI_BASE_URL": url, "GEMINI_API_KEY": "dummy"}

    def read(self, path):
        return Call("read_file", {"file_path": path.name})

    def edit(self, path, old, new):
        change = {"old_string": old, "new_string": new, "instruction": "Tidy it."}
        return Call("replace", {"file_path": path.name} | change)

    def shell(self, command):
        return Call("run_shell_command", {"command": command})

    def kb(self, tool, arguments):
        return Call(f"mcp_strauss-kb_{tool}", arguments)


class Copilot(Program):
    name = runtime = "copilot"
    package, version = "@github/copilot", "1.0.102"

    def start(self, place, url):
        words = ["--trust-folder", "--allow-all-tools", "--disable-client-telemetry"]
        return ["copilot", "-p", PROMPT, *words], {
            "COPILOT_OFFLINE": "true",
            "COPILOT_AUTO_UPDATE": "false",
            "COPILOT_PROVIDER_TYPE": "anthropic",
            "COPILOT_PROVIDER_BASE_URL": url,
            "COPILOT_PROVIDER_API_KEY": "dummy",
            "COPILOT_MODEL": "script",
        }

    def read(self, path):
        return Call("view", {"path": str(path)})

    def edit(self, path, old, new):
        return Call("edit", {"path": str(path), "old_str": old, "new_str": new})

    def shell(self, command):
        return Call("bash", {"command": command, "description": "Run it"})

    def kb(self, tool, arguments):
        return Call(f"strauss-kb-{tool}", arguments)

    def delegate(self, task):
        helper = {"agent_type": "general-purpose", "name": "key", "mode": "sync"}
        return Call("task", helper | {"description": task, "prompt": task})


def _opencode_settings(place, url):
    options = {"baseURL": f"{url}/v1", "apiKey": "dummy"}
    provider = {"npm": "@ai-sdk/anthropic", "options": options, "models": {"script": {}}}
    settings = {"provider": {"script": provider}, "model": "script/script"}
    settings |= {"autoupdate": False, "share": "disabled"}
    place.put(place.home / ".config/opencode/opencode.json", json.dumps(settings))
    return {
        "OPENCODE_DISABLE_AUTOUPDATE": "1",
        "OPENCODE_DISABLE_MODELS_FETCH": "1",
        "OPENCODE_DISABLE_DEFAULT_PLUGINS": "1",
        "OPENCODE_DISABLE_LSP_DOWNLOAD": "1",
        "npm_config_offline": "true",  # or it waits to install its plugin types
    }


class OpenCode1(Program):
    """`run` alone exits as soon as the session is idle, so it attaches to a server that stays."""

    name, runtime = "opencode-1", "opencode"
    package, version = "opencode-ai", "1.19.5"

    def start(self, place, url):
        script = f"""
            opencode serve --port 0 | {{
              address=$(grep -om1 'http://.*')
              opencode run --attach $address --dir "$PWD" '{PROMPT}' </dev/null; cat
            }}"""
        return ["sh", "-c", script], _opencode_settings(place, url)

    def finish(self, process, model):
        model.played.wait(SECONDS)
        with suppress(subprocess.TimeoutExpired):  # long enough for a wrong second stop to show
            return process.wait(8)
        return 0

    def read(self, path):
        return Call("read", {"filePath": str(path)})

    def edit(self, path, old, new):
        return Call("edit", {"filePath": str(path), "oldString": old, "newString": new})

    def shell(self, command):
        return Call("bash", {"command": command})

    def kb(self, tool, arguments):
        return Call(f"strauss-kb_{tool}", arguments)


class OpenCode2(Program):
    name, runtime = "opencode-2", "opencode"
    package, version = "@opencode/cli", "2.2.5"

    def start(self, place, url):
        return ["opencode", "run", "--standalone", PROMPT], _opencode_settings(place, url)

    def read(self, path):
        return Call("read", {"path": str(path)})

    def edit(self, path, old, new):
        return Call("edit", {"path": str(path), "oldString": old, "newString": new})

    def shell(self, command):
        return Call("shell", {"command": command})

    def kb(self, tool, arguments):
        code = f'return await tools["strauss-kb"].{tool}({json.dumps(arguments)})'
        return Call("execute", {"code": code})

    def delegate(self, task):
        return Call("subagent", {"agent": "general", "description": task, "prompt": task})


PROGRAMS = {
    each.name: each() for each in (ClaudeCode, Codex, Gemini, Copilot, OpenCode1, OpenCode2)
}
