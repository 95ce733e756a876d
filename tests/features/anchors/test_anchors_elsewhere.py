"""Anchors into history and into other repositories, which are served on the loopback."""

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from support import CliKb, DirectKb, Repo
from support.remotes import git_daemon, hosting, silence

ID = "fact.total"
CODE = "def total(a, b):\n    return a + b\n"
COMMENTED = "def total(a, b):\n    # Both are cents.\n    return a + b\n"
CHANGED = "def total(a, b):\n    return a - b\n"
BAD_REFS = ["--all", "-h", "main..main", "main~1", "main:sum.py", "@{-1}", "x" * 201]


@pytest.fixture
def other(tmp_path):
    other = Repo(tmp_path / "served/lib")
    other.commit({"sum.py": CODE})
    other.git("tag", "v1")
    return other


@pytest.fixture
def host(other, tmp_path):
    with hosting(git_daemon(tmp_path / "served")) as host:
        yield host


@pytest.fixture
def url(host):
    return f"git://{host.address}/lib"


def anchor(**keys):
    return {"file": "sum.py", "symbol": "total"} | keys


def resolve(kb, *flags, code=0, id=ID):
    return kb.json("anchor-resolve", id, *flags, code=code)["results"]


def states(results):
    return [(row["state"], row.get("remoteState") or row.get("reason")) for row in results]


def stamp(kb, *anchors):
    kb.put(ID, strauss_anchors=list(anchors))
    assert [row["state"] for row in resolve(kb)] == ["stamped"] * len(anchors)


def warnings(kb):
    """What a read says of each anchor that does not match."""
    (hit,) = kb.json("query", "total")
    return [
        (warning["kind"], row.get("remoteState") or row.get("reason"))
        for warning in hit["warnings"]
        for row in warning.get("anchors", [])
    ]


def forget_cache():
    (Path.home() / ".strauss/repo-cache").rename(Path.home() / "forgotten")


def test_the_old_side_outlives_the_file(kb, repo):
    ref = repo.commit({"sum.py": CODE})
    repo.write("sum.py", CHANGED)
    stamp(kb, anchor(side="old", ref=ref), anchor())
    old, new = kb.frontmatter(ID)["strauss_anchors"]
    assert old["hash"] != new["hash"]
    (repo / "sum.py").unlink()
    results = resolve(kb, code=1)
    assert states(results) == [("match", None), ("unresolved", "file-missing")]
    assert [row.get("side") for row in results] == ["old", None]


def test_the_old_side_follows_a_branch_that_moves(kb, repo):
    repo.commit({"sum.py": CODE})
    stamp(kb, anchor(side="old", ref="main"))
    assert warnings(kb) == []
    repo.commit({"sum.py": CHANGED})
    assert warnings(kb) == [("drifted", None)]
    (repo / "sum.py").unlink()
    repo.commit()
    assert warnings(kb) == [("drifted", "ref-unreadable")]


def test_a_shallow_clone_leaves_the_old_side_unchecked(direct, repo, env, tmp_path):
    stamp(direct, anchor(side="old", ref=repo.commit({"sum.py": CODE})), anchor())
    repo.commit()
    repo.git("clone", "--depth=1", f"file://{repo}", str(tmp_path / "clone"))
    clone = DirectKb(tmp_path / "clone", env)
    assert states(resolve(clone)) == [("unresolved", "ref-unavailable"), ("match", None)]
    assert warnings(clone) == [("unchecked", "ref-unavailable")]
    assert "ref-unavailable" in "".join(clone.run("check")[:2])
    assert clone.run("check").code == 0
    repo.git("-C", str(clone.root), "fetch", "--unshallow")
    assert warnings(clone) == []


def test_a_ref_is_never_an_option_or_an_expression(direct, repo, host, url):
    repo.commit({"sum.py": CODE})
    repo.commit()
    old = [anchor(side="old", ref=ref) for ref in BAD_REFS]
    foreign = [anchor(repo=url, ref=ref) for ref in BAD_REFS]
    direct.put(ID, strauss_anchors=old + foreign)
    reasons = [row["reason"] for row in resolve(direct)]
    assert reasons == ["ref-unreadable"] * len(old) + ["ref-invalid"] * len(foreign)
    assert host.connections == 0


def test_a_repo_that_cannot_be_fetched_is_named(direct, host):
    repos = [f"git://{host.address}/x/../lib", f"http://{host.address}/lib", "org/lib"]
    direct.put(ID, strauss_anchors=[anchor(repo=repo) for repo in repos])
    reasons = [row["reason"] for row in resolve(direct)]
    assert reasons == ["repo-invalid", "repo-invalid", "remote-unreachable"]
    assert host.connections == 0


def test_the_origin_is_read_from_the_working_tree(direct, repo, host, url):
    repo.git("remote", "add", "origin", url)
    repo.write("sum.py", CHANGED)
    stamp(direct, anchor(repo=url), anchor(repo="lib"), anchor())
    assert len({row["hash"] for row in direct.frontmatter(ID)["strauss_anchors"]}) == 1
    assert host.connections == 0


def test_the_three_states_of_a_pinned_anchor(kb, other, url):
    stamp(kb, anchor(repo=url, ref="v1"))
    other.commit({"sum.py": COMMENTED})
    assert states(resolve(kb)) == [("match", "matches-ref")]
    assert warnings(kb) == []
    other.commit({"sum.py": CHANGED})
    assert states(resolve(kb, code=1)) == [("drifted", "drifted-on-default")]
    assert warnings(kb) == [("drifted", "drifted-on-default")]
    other.git("tag", "--force", "v1")
    assert states(resolve(kb, code=1)) == [("drifted", "drifted-from-ref")]
    assert warnings(kb) == [("drifted", "drifted-from-ref")]


def test_without_a_fingerprint_the_default_branch_is_compared_in_the_stored_kind(
    direct, other, url
):
    stamp(direct, anchor(repo=url, ref="v1"))
    direct.put(ID, strauss_anchors=direct.frontmatter(ID)["strauss_anchors"])
    other.commit({"sum.py": COMMENTED})
    assert states(resolve(direct)) == [("match", "matches-ref")]


def test_a_pinned_anchor_still_matches_when_its_code_leaves_the_default_branch(direct, other, url):
    stamp(direct, anchor(repo=url, ref="v1"))
    other.commit({"sum.py": "pass\n"})
    assert states(resolve(direct)) == [("match", "matches-ref")]


def test_rebaseline_moves_only_an_anchor_with_no_ref(direct, other, url):
    stamp(direct, anchor(repo=url, ref="v1"), anchor(repo=url))
    other.commit({"sum.py": CHANGED})
    pinned, floating = resolve(direct, "--rebaseline", code=1)
    assert (pinned["outcome"], pinned["outcomeReason"]) == ("skipped", "pinned-ref")
    assert floating["outcome"] == "applied" and "remoteState" not in floating
    assert states(resolve(direct, code=1)) == [("drifted", "drifted-on-default"), ("match", None)]


def test_offline_answers_from_the_cache(kb, other, host, url):
    stamp(kb, anchor(repo=url))
    other.commit({"sum.py": CHANGED})
    host.connections = 0
    assert states(resolve(kb, "--offline")) == [("match", None)]
    forget_cache()
    assert states(resolve(kb, "--offline")) == [("unresolved", "remote-unreachable")]
    assert warnings(kb) == [("unchecked", "remote-unreachable")]
    assert host.connections == 0


def test_reads_never_fetch(kb, host, url):
    stamp(kb, anchor(repo=url))
    forget_cache()
    host.connections = 0
    for line in (
        "load",
        "query total",
        f"show {ID}",
        f"reassess {ID}",
        "check",
        "doctor --offline",
    ):
        kb.text(*line.split())
    kb.write("fact", "fresh", anchors=[anchor(repo=url)])
    assert host.connections == 0 and not (Path.home() / ".strauss/repo-cache").exists()


@pytest.mark.parametrize(
    "line",
    [
        f"anchor-resolve {ID}",
        "anchor-resolve --all",
        f"anchor-set {ID} --resolve",
        "doctor",
        "check --fetch",
    ],
)
def test_the_daemon_hands_back_what_would_fetch(direct, env, shared_daemon, host, url, line):
    stamp(direct, anchor(repo=url))
    forget_cache()
    host.connections = 0
    before = direct.files()
    stdin = json.dumps({"reason": "Cover the file.", "anchors": [{"file": "sum.py", "repo": url}]})
    caller = {"cwd": str(direct.root), "actor": "agent:writer", "env": {"HOME": env["HOME"]}}
    reply = shared_daemon.call("cli.run", {"argv": line.split(), "caller": caller, "stdin": stdin})
    assert reply == {"runLocally": True}
    assert host.connections == 0 and direct.files() == before
    CliKb(direct.root, env, shared_daemon).text(*line.split(), stdin=stdin)
    assert host.connections > 0


def test_a_hung_remote_is_cut_off_and_not_tried_again(repo, env):
    kb = CliKb(repo.path, env | {"STRAUSS_KB_FETCH_TIMEOUT_MS": "1000"}, None)
    repo.write("sum.py", CODE)
    with hosting(silence) as hung:
        stuck = [anchor(repo=f"git://{hung.address}/lib", ref=ref) for ref in ("v1", "v2", "v3")]
        kb.put(ID, strauss_anchors=[*stuck, anchor()])
        results = resolve(kb)
    assert states(results) == [("unresolved", "remote-unreachable")] * 3 + [("stamped", None)]
    assert hung.connections == 1


def test_two_processes_fetch_into_one_cache(repo, env, other, url):
    kb = CliKb(repo.path, env, None)
    commits = [other.commit({"sum.py": f"{CODE}n = {n}\n"}) for n in range(4)]
    ids = [
        kb.put(f"fact.n{n}", strauss_anchors=[anchor(repo=url, ref=ref) for ref in commits[n::2]])
        for n in range(2)
    ]
    with ThreadPoolExecutor(2) as pool:
        for results in pool.map(lambda id: resolve(kb, id=id), ids):
            assert [row["state"] for row in results] == ["stamped"] * 2
