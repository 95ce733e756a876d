// Passes OpenCode's events to strauss-kb, and its answers to the agent.
// Version 1 of OpenCode calls `server`, and version 2 calls `setup`.
import { execFile } from "node:child_process";

const COMMAND = "$command";
const BEFORE = "$matcher";
const STOPS = $stops;
const TIMEOUT_SECONDS = $timeout;

// Where strauss-kb is not installed, or fails, the answer is empty.
function ask(payload) {
  const [program, ...words] = COMMAND.split(" ");
  const options = { timeout: TIMEOUT_SECONDS * 1000 };
  return new Promise((resolve) => {
    const child = execFile(program, words, options, (_, out) => resolve(out));
    child.stdin?.on("error", () => {}).end(JSON.stringify(payload));
  })
    .then(JSON.parse)
    .then((answer) => answer.hookSpecificOutput ?? answer)
    .catch(() => ({}));
}

function hooksIn(cwd) {
  const contexts = new Map();
  const letGo = new Set(); // the sessions whose next stop is not to be blocked
  const send = (hook_event_name, session_id, fields) =>
    ask({ hook_event_name, session_id, cwd, ...fields });
  const start = (id, source) =>
    contexts.set(id, send("SessionStart", id, { source }));

  return {
    async context(id) {
      if (!contexts.has(id)) start(id, "startup");
      return (await contexts.get(id)).additionalContext;
    },
    async prompted(id, prompt) {
      await this.context(id);
      await send("UserPromptSubmit", id, { prompt });
    },
    async before(id, tool_name, tool_input) {
      if (!BEFORE.split("|").includes(tool_name)) return;
      const answer = await send("PreToolUse", id, { tool_name, tool_input });
      if (answer.permissionDecision === "deny")
        throw new Error(answer.permissionDecisionReason);
    },
    async after(id, tool_name, tool_input, failed) {
      const event = failed ? "PostToolUseFailure" : "PostToolUse";
      const answer = await send(event, id, { tool_name, tool_input });
      return answer.additionalContext;
    },
    async stopping(id, background_tasks) {
      if (!STOPS) return;
      const fields = { stop_hook_active: letGo.delete(id), background_tasks };
      const { reason } = await send("Stop", id, fields);
      if (reason) letGo.add(id);
      return reason;
    },
    compacted: (id) => void start(id, "compact"),
    aborted: (id) => void letGo.add(id),
  };
}

async function server({ client, directory }) {
  const hooks = hooksIn(directory);
  return {
    "chat.message": ({ sessionID }, { parts }) =>
      hooks.prompted(sessionID, parts.map((part) => part.text ?? "").join("")),
    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      const text = sessionID && (await hooks.context(sessionID));
      if (text) system.push(text);
    },
    "tool.execute.before": ({ sessionID, tool }, { args }) =>
      hooks.before(sessionID, tool, args),
    "tool.execute.after": async ({ sessionID, tool, args }, result) => {
      const text = await hooks.after(sessionID, tool, args, !result);
      if (text && result.content) result.content.push({ type: "text", text });
      else if (text) result.output += `\n\n${text}`;
    },
    event: async ({ event: { type, properties } }) => {
      const id = properties?.sessionID;
      if (type === "session.compacted") hooks.compacted(id);
      if (type === "session.error") hooks.aborted(id);
      if (type !== "session.idle") return;
      // An idle sub-agent has answered already, so its parent is told instead.
      const { data } = await client.session.get({ path: { id } });
      const text = data && !data.parentID && (await hooks.stopping(id));
      if (!text) return;
      const body = { agent: data.agent, parts: [{ type: "text", text }] };
      await client.session.promptAsync({ path: { id }, body });
    },
  };
}

async function setup({ location, session, tool }) {
  const hooks = hooksIn(location.directory);
  await session.hook("prompt", ({ sessionID, prompt }) =>
    hooks.prompted(sessionID, prompt.text),
  );
  await session.hook("context", async ({ sessionID, system }) => {
    const text = await hooks.context(sessionID);
    if (text) system.push({ type: "text", text });
  });
  await session.hook("compaction", (event) => hooks.compacted(event.sessionID));
  await session.hook("experimental.idle", async ({ sessionID, background }) => {
    const text = await hooks.stopping(sessionID, background);
    if (text) await session.synthetic({ sessionID, text });
  });
  await tool.hook("execute.before", (call) =>
    hooks.before(call.sessionID, call.tool, call.input),
  );
  await tool.hook("execute.after", async (call) => {
    const { sessionID, input, result } = call;
    const text = await hooks.after(sessionID, call.tool, input, !result);
    if (!text) return;
    const said = result.content ?? JSON.stringify(result.output ?? "");
    const parts = Array.isArray(said) ? said : [{ type: "text", text: said }];
    call.result = { ...result, content: [...parts, { type: "text", text }] };
  });
}

export default { id: "strauss-kb", server, setup };
