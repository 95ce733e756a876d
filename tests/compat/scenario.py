"""The files and commands that `record` gives a release."""

FILES = {
    "src/pay.py": (
        "RETRIES = 3\n\n\nclass Till:\n    def charge(self, cents, note='sale'):\n"
        "        return (cents * 100, note)\n"
    ),
    "src/rates.py": "RATES = {'eu': 21, 'uk': 20}\n",
    "src/cart.ts": (
        "export const MAX_ITEMS = 50;\n\nexport function total(prices: number[]): number {\n"
        "  return prices.reduce((sum, each) => sum + each, 0);\n}\n"
    ),
    "src/ring.c": "int next_slot(int slot, int size) {\n    return (slot + 1) % size;\n}\n",
    "src/limit.go": (
        "package limit\n\ntype Limiter struct{ left int }\n\n"
        "func (l *Limiter) Allow() bool {\n\treturn l.left > 0\n}\n"
    ),
    "src/Booking.java": (
        "class Booking {\n    int nights(int from, int to) {\n        return to - from;\n    }\n}\n"
    ),
    "src/roster.rb": "class Roster\n  def full?(count)\n    count >= 12\n  end\nend\n",
    "deploy.yaml": "name: shop\nworker: {replicas: 2, queue: orders}\nregion: eu\n",
    "limits.yaml": "timeout: 30\nburst: 5\n",
    "pump.rules": "flow = 4;\npressure = 9;\n",
    "NOTICE": "Prices include tax.\nRefunds take a week.\n",
    "docs/deploy.md": "Staging deploys through systemd.\n",
    "docs/adr/0001-use-queues.md": (
        "# 1. Use queues\n\nDate: 2026-01-05\n\n## Status\n\nAccepted\n\n"
        "## Context\n\nOrders come in bursts.\n\n## Decision\n\nQueue them.\n"
    ),
}

# A record's slug: its anchor, then a reformat and a real edit, each as the old text and the new.
ANCHORS = {
    "python": (
        "src/pay.py#Till.charge",
        ("note='sale'):", 'note="sale"):  # In cents.'),
        ("* 100", "* 10"),
    ),
    "python-constant": ("src/pay.py#RETRIES", ("RETRIES = ", "RETRIES  =  "), ("3", "4")),
    "python-file": ("src/rates.py", ("{'eu': 21,", '{\n    "eu": 21,\n   '), ("21", "19")),
    "typescript": (
        "src/cart.ts#total",
        ("prices.reduce(", "prices\n    .reduce("),
        ("sum + each", "sum - each"),
    ),
    "typescript-constant": ("src/cart.ts#MAX_ITEMS", ("ITEMS = ", "ITEMS="), ("50", "60")),
    "c": ("src/ring.c#next_slot", ("size) {", "size)\n{ /* Wraps. */"), ("+ 1", "+ 2")),
    "go": ("src/limit.go#Limiter.Allow", ("\treturn", "\t// Any left?\n\treturn"), ("> 0", ">= 0")),
    "java": (
        "src/Booking.java#Booking.nights",
        ("int from, ", "int from,\n            "),
        ("to - from", "from - to"),
    ),
    "ruby": (
        "src/roster.rb#Roster.full?",
        ("    count", "    # A dozen.\n    count"),
        ("12", "13"),
    ),
    "yaml-key": ("deploy.yaml#worker", ("name: shop", "# The shop.\nname: shop"), (": 2", ": 3")),
    "yaml-file": ("limits.yaml", ("30\n", "30\r\n"), ("burst: 5", "burst: 6")),
    "span": ("src/ring.c:2-2", ("}\n", "}\n\n/* The end. */\n"), ("% size", "/ size")),
    "no-grammar-name": ("pump.rules#pressure", ("flow = 4;", "flow=4;\n"), ("9", "8")),
    "no-grammar-file": ("NOTICE", ("tax.\n", "tax.\r\n"), ("a week", "a month")),
}

# A command line, or one with its standard input.
HISTORY = [
    (
        "write decision --resolve",
        {
            "slug": "cents",
            "title": "Prices are whole cents",
            "why": "Floats lose a cent on large orders — “rarely” is too often.",
            "sections": {"Decision": "Amounts are integers.", "Rejected": "Floats."},
            "sources": [{"id": "iso-4217", "resource": "https://example.com/4217", "title": "ISO"}],
            "links": [{"rel": "depends_on", "target": "fact.python"}],
            "verify": ["Total a large order."],
            "tags": ["money"],
            "owner": "payments",
            "materiality": "blocking",
            "confidence": "high",
            "stale_after": "2999-01-01",
        },
    ),
    "verify decision.cents --note 'Totalled a large order.' --actor human:me",
    "write-decision --slug one-cache --title 'One cache' --why 'It is simple.' --tag old",
    "write-decision --slug regional --title 'A cache for each region' --why 'Regions differ.'"
    " --alternative 'One cache.' --impact 'More memory.' --supersedes decision.one-cache",
    "write open-question --slug refunds --title 'Who refunds?' --why 'Nobody does.'",
    "answer open-question.refunds The till does.",
    "write risk --slug overflow --title 'Totals overflow' --why 'Orders grow.'"
    " --link informs:decision.cents",
    "edit risk.overflow --add-tag money",
    "remember Staging uses systemd --source docs/deploy.md --key deploy.staging",
    "remember Backups run nightly --source wiki/backups --source-hash v1 --source-revision 7",
    "remember Orders never expire",
    "forget fact.orders-never-expire --reason 'They do.'",
    "anchor-set fact.c --reason 'The same code.' --anchor src/ring.c#next_slot --resolve",
    "import docs/adr",
    "capture",
    "write constraint --bundle docs/kb --slug tax --title 'Prices include tax' --why 'The law.'",
    "write fact --bundle ~/notes --slug mine --title 'A note of my own' --why 'To recall.'",
    "write fact --bundle drafts --slug draft --title 'A local note' --why 'To recall.'",
    "pin",
    "pin docs/kb --frozen --mode full --profiles session-start",
    "pin drafts --local --mode index",
    "pin ~/notes --user",
    "sync-instructions AGENTS.md",
    "state init",
    "state set whereami phase Construction",
    ("state put step cache", {"title": "Add the cache", "gates": ["temperance"]}),
    ("state put step load-test", {"title": "Load-test it", "depends_on": ["cache"]}),
    "state fire temperance --step cache --session build --note 'One file in scope'",
    "state claim step cache",
    (
        "state put task audit",
        {"title": "Audit totals", "references": [{"type": "record", "id": "decision.cents"}]},
    ),
    ("state put deferred-action deploy", {"title": "Deploy", "affects": ["deploy.yaml"]}),
    ("state put chronicle build", {"session": "build", "body": "The cache is under way."}),
    (
        "state put stack-template port",
        {
            "parameters": {"targets": {"default": ["linux"]}},
            "stack": {"title": "Release {{stack}}"},
            "steps": [{"id": "{{stack}}-{{item}}", "for_each": "targets", "title": "Build"}],
        },
    ),
    "state instantiate port v1",
    "state recompute",
]

SETUPS = ["claude-code", "claude-code --deny-reads", "codex", "antigravity", "git"]
# The user's own, which `setup --remove` has to leave.
OWN_FILES = {
    ".claude/settings.json": '{\n  "permissions": {\n    "deny": [\n      "Read(.env)"\n'
    "    ]\n  }\n}\n",
    ".codex/config.toml": '# Ours.\napproval_policy = "never"\n',
}
MCP_COMMANDS = ["strauss-kb-mcp", "strauss-kb-mcp --tools core"]

FACT = {"slug": "piped", "title": "Piped in", "why": "Scripts do."}
HUNKS = {"files": [{"filePath": "src/pay.py", "hunks": [{"startLine": 5, "endLine": 6}]}]}
# Each runs in order in a fresh copy of the workspace. A list is a change: file, old text, new.
SCRIPTS = {
    "reading": [
        "--version",
        "query whole cents --type decision --tag money --limit 5 --exclude-stale",
        "query cache --all --include-non-current",
        "query backups --source wiki/backups --source-hash v2",
        "query -- --nothing",
        "show decision.cents --repo-root .",
        "--bundle docs/kb list constraint",
        "list --bundle=docs/kb",
        "brief src/pay.py#Till.charge deploy.yaml --budget 4000 --json",
        "catalog decision --tag money",
        "check --format json",
        "check --since HEAD --json",
        "load --all",
        "load --budget 1",
        "pack decision.cents --hops 1 --max-nodes 5 --budget 9000 --format mermaid",
        "trace decision.regional supersession --depth 2",
        "impact fact.python --depth 2 --rels depends_on,informs",
        "backlinks decision.cents",
        "log decision.cents --actor human --since 2020-01-01 --until 2999-01-01 --limit 1",
        "validate-source wiki/backups --hash v2",
        "symbols charge --limit 1 --json",
        "pins",
        "context --profile compact --budget 900 --full-under 10 --exclude-tag old --format json"
        " --event SubagentStart",
        "stamp --json",
        ("match --stdin --include-non-current --offline", HUNKS),
        "annotate src/pay.py",
        "validate",
        "doctor --strict --offline --expiring-days 1 --unverified-days 1 --aging-days 1 --json",
        "index",
        "types",
        "schema",
        "completion bash",
        "daemon status --json",
        "daemon stop --json",
    ],
    "writing": [
        "init",
        ("write fact", FACT),
        ("write-decision", FACT),
        "write risk --title Leaks --why Memory. --anchor src/pay.py:1-1 --resolve --owner ops"
        " --stale-after 2020-01-01 --materiality important --confidence low --section Risk=Some.",
        "doctor --strict --offline --json",
        "edit risk.leaks --clear-owner --clear-stale-after --add-link informs:fact.piped",
        "remember Staging uses containers --key deploy.staging --confidence 0.9 --tag ops",
        "forget --source wiki/backups --only-stale --source-hash v2",
        "no-decision Nothing to decide",
        "status risk.overflow resolved",
        "supersede decision.regional decision.piped",
        "write open-question --slug when --title When? --why Dates.",
        "answer open-question.when Soon",
        "verify fact.piped --note Read. --actor agent:reviewer",
        "mirror-links --dry-run --json",
        "validate --fix",
        "sweep --tag forgotten --terminal --json",
        "promote --list --json",
        "promote decision.cents --to drafts --source https://example.com/1 --force --json",
        "pin docs/kb --unfreeze --all-profiles --mode auto",
        "unpin drafts",
        "usage --enable --limit 1 --json",
        "usage --disable --json",
        "import docs/adr --assume-status draft --dry-run --json",
        "capture --history --dry-run",
        "export --format madr --to out --json",
        "report --out report.html --json",
        "sync-instructions AGENTS.md --profile turn",
        "setup codex --dry-run --json",
    ],
    "drift": [
        ["src/pay.py", "* 100", "* 10"],
        "check --json",
        "check --format github",
        "check --format sarif",
        "show fact.python",
        "reassess fact.python --with-diff --json",
        "doctor --drifted --with-diff --offline --json",
        "match --uncommitted",
        "match --staged",
        "classify --git HEAD --json",
        "anchor-resolve --all --check --offline",
        "anchor-resolve fact.python --offline",
        "anchor-resolve fact.python --rebaseline --restamp --offline",
        "anchor-set fact.go --reason Wider. --anchor src/limit.go --resolve --offline",
        ["docs/deploy.md", "systemd", "containers"],
        "validate-source",
        "check --json",
        [".strauss/kb/fact.go.md", "type: fact", "type: [fact"],
        "validate",
        "list",
    ],
    "state": [
        "state init",
        "state kinds",
        "state schema step",
        "state list step --status in_progress --all",
        "state get task audit",
        "state claim step load-test",
        "state claim step cache --actor agent:reviewer",
        "state release step cache --force --actor agent:reviewer",
        "state claim step cache",
        "state fire verify --outcome skip --step cache --session build --branch main",
        "state transition step cache completed",
        "state transition step cache pending",
        "state set task audit title Audit",
        ("state put task more", {"title": "More", "body": "Text."}),
        "state instantiate port v2 --param targets=linux,mac",
        "state recompute chronicle build",
        "state compliance 1",
        "state validate",
        "state migrate whereami",
        "state migrate substrate-config",
        ["docs/workunits/load-test.md", "- cache", "- nothing"],
        "state validate",
    ],
    "mistakes": [
        "no-such-verb",
        "list --no-such-flag",
        "show",
        "show fact.nothing",
        "status decision.cents no-such-status",
        ("write fact", "not JSON"),
        "write decision --slug cents --title Again --why Taken.",
        "write fact --bundle docs/kb --title Frozen --why Refused.",
        "supersede decision.regional decision.one-cache",
        "verify fact.python --note 'By its own writer.'",
        "sweep --tag old",
        "stamp --since no-such-file",
        ("hook claude-code", "{}"),
    ],
}
