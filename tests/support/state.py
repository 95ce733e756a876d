"""An example of each kind of workflow state, and short ways to call its verbs."""

import json

SETTINGS = ".strauss/state.json"
EXAMPLES = {
    "whereami": ("docs/whereami.json", {"phase": "Construction", "active_agents": ["builder"]}),
    "substrate-config": ("substrate.config.json", {"deploy_targets": {"prod": False}}),
    "preview-state": ("docs/preview-state/a.json", {"current_tier": 2, "status": "shown"}),
    "roadmap": ("docs/roadmaps/a.md", {"next_work_units": [{"id": "b", "status": "pending"}]}),
    "iteration-bet": ("docs/iteration-bets/a.md", {"appetite": "2 weeks", "tickets": [7]}),
    "stack": ("docs/stacks/a.md", {"steps": ["b", "007"]}),
    "step": ("docs/workunits/a.md", {"branch": "1.10", "pr": 12, "parallel_safe": True}),
    "task": (".strauss/tasks/a.md", {"title": "no", "affects": ["src/a.py"]}),
    "decomposition": ("docs/decompositions/a.md", {"authored": "2026-08-08", "wu": 5}),
    "chronicle": ("chronicle/a.md", {"session": "s1", "outcome": "green"}),
    "discovery": ("design/discoveries/a.md", {"title": "Café: 🔑 # one"}),
    "deferred-action": ("docs/deferred-actions/a.md", {"resolves_when": "One\n---\nTwo\n"}),
    "persona": ("docs/personas/a.md", {"goals": ["Ship on Friday"]}),
    "session": ("docs/sessions/a.json", {"agent": "builder", "continued_as": None}),
    "marker": ("state/markers/verify/a.json", {"gate": "verify", "outcome": "pass"}),
    "inbox-work-item": ("state/inbox/a.json", {"to": "reviewer", "payload": {"pr": 12}}),
    "input-artifact": ("docs/input-artifacts/a.json", {"type": "text", "content": "Hello"}),
    "stack-template": ("state/stack-templates/a.json", {"steps": [{"id": "b"}]}),
    "template-instance": ("state/template-instances/a.json", {"template": "t", "stack": "s"}),
    "substrate-hardening": ("state/substrate-hardening/inventory.json", {"items": [{"n": 1}]}),
    "bassclef-platform": ("bassclef-platform.yml", {"organization": "on", "ports": [80]}),
}
SINGLETONS = {"whereami", "substrate-config", "substrate-hardening", "bassclef-platform"}


def address(kind, name="a"):
    return [kind] if kind in SINGLETONS else [kind, f"verify/{name}" if kind == "marker" else name]


def put(kb, kind, name="a", **fields):
    return kb.json("state", "put", *address(kind, name), stdin=fields)


def get(kb, kind, name="a"):
    return kb.json("state", "get", *address(kind, name))


def refused_put(kb, kind, name="a", **fields):
    return kb.refuses("state", "put", *address(kind, name), stdin=fields)


def configure(repo, **kinds):
    repo.write(SETTINGS, json.dumps({"kinds": kinds}))


def errors(kb):
    return kb.json("state", "validate", code=1)
