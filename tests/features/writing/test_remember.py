"""Remembering, sources that change, and forgetting."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from support import DirectKb, Repo

DOC = "docs/deploy.md"
SYSTEMD = "staging is deployed through the app-staging systemd unit"
MIGRATE = "make migrate runs before every staging deploy"
COMPOSE = "staging is deployed with Docker Compose"
TEXT = f"# Déploiement\n\n{SYSTEMD}\n{MIGRATE}\n"


def remember(kb, text, *flags, **options):
    return kb.json("remember", text, *flags, **options)["conceptId"]


def kinds(record):
    return [warning["kind"] for warning in record["warnings"] if warning["kind"] != "unverified"]


def hook(kb, name, tool="Edit", **tool_input):
    event = {"session_id": "s", "cwd": str(kb.root), "hook_event_name": name, "tool_name": tool}
    return kb.text("hook", "claude-code", stdin=event | {"tool_input": tool_input})


@pytest.mark.parametrize("own_hashes", [True, False])
def test_a_document_changes_and_its_facts_are_renewed(kb, repo, own_hashes):
    def hashed(flag, value):
        return [flag, value] if own_hashes else []

    repo.write(DOC, TEXT)
    old = ["--source", DOC, *hashed("--source-hash", "sha256:aaa"), "--source-revision", "0123456"]
    new = ["--source", DOC, *hashed("--source-hash", "sha256:bbb")]
    first = remember(kb, SYSTEMD, *old, "--key", "deploy.staging.method", "--confidence", "0.9")
    second = remember(kb, MIGRATE, *old)
    other = remember(kb, "staging has two hosts", "--source", "wiki", "--source-hash", "x")
    stored = kb.frontmatter(first)
    assert (stored["strauss_key"], stored["strauss_confidence"]) == (
        "deploy.staging.method",
        "high",
    )
    assert stored["sources"][0]["strauss_revision"] == "0123456"
    assert ("strauss_hash" in stored["sources"][0]) == own_hashes
    assert ("strauss_file_hash" in stored["sources"][0]) != own_hashes
    assert kb.json("validate-source", DOC, *hashed("--hash", "sha256:aaa"))["staleCount"] == 0

    repo.write(DOC, f"{COMPOSE}\n{MIGRATE}\n")
    before = kb.files()
    report = kb.json("validate-source", DOC, *hashed("--hash", "sha256:bbb"))
    assert report.pop("currentHash").startswith("sha256:bbb" if own_hashes else "sha256:")
    assert report == {
        "sourceId": DOC,
        "checked": 2,
        "staleIds": [second, first],
        "conflictIds": [],
        "staleCount": 2,
        "conflictCount": 0,
    }
    hits = {hit["conceptId"]: kinds(hit) for hit in kb.json("query", "staging", *new)}
    assert hits == {first: ["source-changed"], second: ["source-changed"], other: []}
    assert kinds(kb.json("show", first)) == ([] if own_hashes else ["source-changed"])
    assert kb.ids("query", "staging", *new, "--exclude-stale", "--limit", 1) == [other]
    assert "left out 2 stale" in kb.run("query", "staging", *new, "--exclude-stale").stderr
    assert kb.files() == before

    assert kb.json("forget", "--source", DOC)["forgottenCount"] == 2
    stored = kb.frontmatter(first)
    assert (stored["strauss_status"], stored["tags"]) == ("rejected", ["forgotten"])
    assert DOC in kb.log()[-1]["reason"]
    remember(kb, COMPOSE, *new, "--key", "deploy.staging.method")
    assert remember(kb, MIGRATE, *new) == second
    report = kb.json("validate-source", DOC, *hashed("--hash", "sha256:bbb"))
    assert (report["checked"], report["staleCount"], report["conflictCount"]) == (2, 0, 0)
    assert kb.json("validate") == []


def test_a_repeat_takes_the_newer_hash_and_only_the_rest_is_forgotten(direct, repo):
    repo.write(DOC, TEXT)
    gone, kept = (remember(direct, text, "--source", DOC) for text in (SYSTEMD, MIGRATE))
    before = direct.files()
    assert direct.json("remember", MIGRATE, "--source", f"./{DOC}")["action"] == "unchanged"
    assert direct.files() == before
    repo.write(DOC, MIGRATE)
    again = direct.json("remember", MIGRATE, "--source", "deploy.md", cwd=repo / "docs")
    assert (again["conceptId"], again["action"]) == (kept, "refreshed")
    assert direct.log()[-1]["operation"] == "source:refresh"
    assert direct.json("forget", "--source", DOC, "--only-stale")["forgottenIds"] == [gone]
    assert direct.json("forget", gone)["forgottenCount"] == 0
    (repo / DOC).unlink()
    assert direct.json("validate-source", "deploy.md", cwd=repo / "docs")["staleIds"] == [kept]


def test_a_key_supersedes_within_a_source_and_conflicts_across_sources(direct):
    def port(number, source):
        return direct.json("remember", f"Port {number}", "--key", "port", "--source", source)

    port(1, "a")
    assert port(2, "a")["supersededIds"] == ["fact.port-1"]
    assert port(3, "b")["conflictIds"] == ["fact.port-2"]
    assert {"kind": "conflict", "with": ["fact.port-3"]} in direct.json("show", "fact.port-2")[
        "warnings"
    ]
    assert direct.json("validate-source")["conflictIds"] == ["fact.port-2", "fact.port-3"]
    assert direct.json("doctor", "--json")["counts"]["conflict"] == 2
    direct.json("supersede", "fact.port-2", "fact.port-3")
    assert kinds(direct.json("show", "fact.port-3")) == []
    port(4, "a")
    agreed = port(3, "a")
    assert (agreed["conceptId"], agreed["supersededIds"]) == ("fact.port-3", ["fact.port-4"])
    assert direct.json("validate") == []


def test_every_report_names_a_changed_source_until_it_is_forgotten(direct, repo):
    path = str(repo.write(DOC, TEXT))
    id_ = remember(direct, SYSTEMD, "--source", DOC)
    direct.json("pin")
    repo.commit()
    hook(direct, "SessionStart")
    assert id_ in hook(direct, "PreToolUse", file_path=path)
    repo.write(DOC, COMPOSE)
    assert "source-changed" in hook(direct, "PostToolUse", file_path=path)
    assert hook(direct, "PostToolUse", file_path=path) == ""
    for argv in (
        ["doctor"],
        ["check"],
        ["check", "--since", "HEAD"],
        ["brief"],
        ["brief", DOC],
        ["context"],
    ):
        assert "source-changed" in direct.text(*argv), argv
    repo.write(DOC, TEXT)
    assert hook(direct, "PostToolUse", "Bash", command="git pull") == ""
    (repo / DOC).unlink()
    assert "file-missing" in hook(direct, "PostToolUse", "Bash", command="git pull")

    direct.json("forget", id_)
    for argv in (["check"], ["brief"], ["brief", DOC], ["context"]):
        assert id_ not in direct.text(*argv), argv
    assert hook(direct, "PreToolUse", file_path=path) == ""


@pytest.mark.parametrize(
    "saved", [TEXT.replace("\n", "\r\n"), TEXT.replace("\n", "\r"), "\ufeff" + TEXT]
)
def test_the_same_text_saved_another_way_is_no_change(direct, repo, saved):
    repo.write(DOC, TEXT)
    id_ = remember(direct, SYSTEMD, "--source", DOC)
    repo.write(DOC, saved)
    assert kinds(direct.json("show", id_)) == []


def test_sources_of_another_project_are_not_called_gone(direct, env, tmp_path):
    other = DirectKb(Repo(tmp_path / "other").path, env)
    (other.root / "notes.md").write_text(TEXT)
    id_ = remember(other, SYSTEMD, "--source", "notes.md")
    assert kinds(direct.json("show", id_, "--bundle", other.base)) == []
    assert "not checked" in direct.run("show", id_, "--bundle", other.base).stderr


def test_any_text_gets_one_record_of_its_own(direct):
    texts = [
        "部署用容器",
        "部署用脚本",
        "🙂",
        "C++",
        "C#",
        "long " * 90 + "a",
        "long " * 90 + "b",
        "a\n## B",
    ]
    ids = [remember(direct, text) for text in texts]
    assert len(set(ids)) == len(texts)
    assert [remember(direct, text) for text in texts] == ids
    assert all(text in direct.body(id_) for text, id_ in zip(texts, ids, strict=True))


def test_anchors_are_stamped(direct, repo):
    repo.write("pay.py", "def charge():\n    return 1\n")
    id_ = remember(direct, "Charges are flat", "--anchor", "pay.py#charge", "--type", "decision")
    repo.write("pay.py", "def charge():\n    return 2\n")
    assert kinds(direct.json("show", id_)) == ["drifted"]


def test_concurrent_callers_make_one_record(kb):
    with ThreadPoolExecutor(6) as pool:
        ids = set(pool.map(lambda _: remember(kb, SYSTEMD, "--key", "k"), range(6)))
    assert len(ids) == len(kb.log()) == 1


@pytest.mark.parametrize(
    ("argv", "says"),
    [
        (["remember", "A", "--source-hash", "h"], "needs a source"),
        (["remember", "A", "--confidence", "90"], "from 0 to 1"),
        (["remember", "A", "--confidence", "nan"], "from 0 to 1"),
        (["remember", " "], "text"),
        (["validate-source", "--hash", "h"], "needs a source"),
        (["forget"], "either"),
        (["forget", "fact.a", "--only-stale"], "goes with"),
    ],
)
def test_mistakes_are_refused(direct, argv, says):
    assert says in direct.refuses(*argv)


def test_a_forgotten_record_comes_back_under_its_id(direct, repo):
    for version in range(3):
        repo.write(DOC, f"{MIGRATE} {version}")
        direct.run("forget", "--source", DOC)
        done = direct.json("remember", MIGRATE, "--source", DOC, "--tag", "ops")
        assert done["action"] == ("restored" if version else "created")
    [hit] = direct.json("query", "migrate")
    assert (hit["conceptId"], hit["standing"], kinds(hit)) == (done["conceptId"], "current", [])
    assert direct.frontmatter(hit["conceptId"])["tags"] == ["ops"]
    direct.json("forget", hit["conceptId"])
    assert direct.json("remember", MIGRATE, "--source", "wiki")["action"] == "created"


def test_a_record_that_comes_back_takes_its_key_again(direct):
    direct.json("forget", remember(direct, "Port 1", "--key", "port"))
    remember(direct, "Port 2", "--key", "port")
    back = direct.json("remember", "Port 1")
    assert (back["conceptId"], back["supersededIds"]) == ("fact.port-1", ["fact.port-2"])
    assert direct.json("validate") == []


@pytest.mark.parametrize("flags", [[], ["--exclude-stale"], ["--all-bases"]])
def test_forgotten_records_come_last_in_search(direct, flags):
    for number in range(6):
        direct.put(f"fact.staging-deploy-{number}", strauss_status="rejected", tags=["forgotten"])
    live = direct.put("fact.compose", "Staging runs on the shared host, with much else.\n")
    assert direct.ids("query", "staging deploy", "--limit", 1, *flags) == [live]
    hits = direct.json("query", "staging deploy", *flags)
    assert [hit.get("forgotten") for hit in hits] == [None, *[True] * 6]


def test_a_hash_alone_is_held_against_every_hit_that_has_one(direct):
    remember(direct, SYSTEMD, "--source", "wiki", "--source-hash", "old")
    unhashed = remember(direct, MIGRATE)
    query = ("query", "staging", "--source-hash", "new", "--exclude-stale")
    assert direct.ids(*query) == [unhashed] and "one hash" not in direct.run(*query).stderr
    same = remember(direct, COMPOSE, "--source", "chat", "--source-hash", "new")
    assert set(direct.ids(*query)) == {unhashed, same}
    assert "one hash was held against chat, wiki" in direct.run(*query).stderr
