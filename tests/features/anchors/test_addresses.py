"""What stamping takes and says, and which records a file is told of."""

import unicodedata

import pytest

from strauss_kb.core.code.legacy.stamps import hashed, v1_fingerprint
from strauss_kb.core.code.source import SourceFile
from strauss_kb.core.format.anchor import Anchor
from support.records import pick

PAY = """\
from secrets import choice

RATE = 3


def charge(cents, currency):
    total = convert_to_minor_units(cents * RATE, currency)
    return choice([total, rounded_half_even(total)])
"""
LEDGER = "class Ledger {\n  long post(long cents) {\n    return cents;\n  }\n}\n"
OVERLOADED = LEDGER.replace("{\n", "{\n  long post(String note) { return 0; }\n", 1)
JOBS = "class Basic:\n    pass\n\n\nclass Premium:\n    seats = {'max': 20}  # Basic has fewer\n"


def write(kb, *anchors, slug="a"):
    flags = [word for anchor in anchors for word in ("--anchor", anchor)]
    argv = "write", "fact", "--slug", slug, "--title", "T", "--why", "W.", "--resolve", "--json"
    return kb.json(*argv, *flags)["resolved"]


def findings(kb, code=0):
    return kb.json("check", "--json", code=code)["findings"]


def stamp_as_v1(kb, repo, file, symbol):
    source, anchor = SourceFile.of(file, (repo / file).read_bytes()), Anchor(file, symbol)
    found, address = hashed(source, anchor), {"file": file, "symbol": symbol}
    stamp = {"hash": found.hash, "hash_kind": found.hash_kind, "resolver": found.resolver}
    entry = {"hash": found.hash, "fingerprint": v1_fingerprint(source, anchor)}
    kb.put("fact.a", strauss_anchors=[address | stamp], strauss_fingerprints=[address | entry])


def stored(kb):
    return kb.frontmatter("fact.a")["strauss_fingerprints"][0]


def test_stamping_shows_what_it_took(direct, repo):
    repo.write("pay.py", PAY)
    (result,) = write(direct, "pay.py#charge")
    first = "def charge(cents, currency):"
    assert result["took"] == {"lines": [[6, 8]], "first": first, "kind": "function"}


def test_a_pattern_says_that_it_is_one(direct, repo):
    repo.write("a.groovy", "void deploy() {\n  run()\n}\n")
    argv = "write", "fact", "--title", "T", "--why", "W.", "--anchor", "a.groovy#deploy"
    assert "matched by a pattern" in direct.run(*argv, "--resolve").stderr


def test_a_name_given_in_part_keeps_meaning_what_it_meant(direct, repo):
    repo.commit({"a.py": "class Job:\n    def run(self):\n        return 1\n"})
    write(direct, "a.py#run")
    repo.write("a.py", "def run(): ...\nclass Job:\n    def run(self):\n        return 1\n")
    assert findings(direct) == []
    repo.write("a.py", "def run(): ...\nclass Job:\n    def run(self):\n        return 2\n")
    assert pick(findings(direct, 1), "check", "line") == [("changed", 3)]
    direct.json("anchor-resolve", "fact.a", "--rebaseline")
    assert (stored(direct)["means"], findings(direct)) == ("Job.run", [])


@pytest.mark.parametrize("scheme", ["v1", "v2"])
def test_a_later_overload_is_told_and_breaks_nothing(direct, repo, scheme):
    repo.commit({"L.java": LEDGER})
    if scheme == "v1":
        stamp_as_v1(direct, repo, "L.java", "Ledger.post")
    else:
        write(direct, "L.java#Ledger.post")
    repo.write("L.java", OVERLOADED)
    expected = "overloaded", "warning", "L.java#Ledger.post(long)"
    assert pick(findings(direct), "check", "severity", "now") == [expected]
    direct.json("reassess", "fact.a", "--json")
    assert (stored(direct)["symbol"], findings(direct)) == ("Ledger.post(long)", [])


def test_a_second_definition_that_replaces_the_first_is_drift(direct, repo):
    repo.write("pay.py", PAY)
    write(direct, "pay.py#charge")
    repo.write("pay.py", f"{PAY}\n\ndef charge(cents): ...\n")
    assert pick(findings(direct, 1), "check") == ["changed"]


def test_a_swapped_import_is_named(direct, repo):
    repo.write("pay.py", PAY)
    write(direct, "pay.py#charge")
    repo.write("pay.py", PAY.replace("secrets", "random"))
    (found,) = findings(direct, 1)
    assert "`random.choice` in place of `secrets.choice`" in found["message"]


def test_a_v1_stamp_is_judged_and_upgraded_only_while_it_matches(direct, repo):
    repo.write("pay.py", PAY)
    stamp_as_v1(direct, repo, "pay.py", "charge")
    before = stored(direct)
    repo.write("pay.py", PAY.replace("* RATE", "+ RATE"))
    direct.json("anchor-resolve", "--all", code=1)
    assert (stored(direct), pick(findings(direct, 1), "check")) == (before, ["changed"])

    repo.write("pay.py", PAY.replace("secrets", "random").replace("= 3", "= 4"))
    assert findings(direct) == []
    assert direct.json("anchor-resolve", "--all")[0]["results"][0]["upgraded"]
    assert (stored(direct)["hash"], stored(direct)["fingerprint"][:3]) == (before["hash"], "v2:")
    assert findings(direct) == []


@pytest.mark.parametrize(
    ("members", "step"), [("pass", "the file has none"), ("seats = 1", "line 2")]
)
def test_a_v1_stamp_on_the_wrong_code_says_so(direct, repo, members, step):
    text = JOBS.replace("pass", members).replace("Premium:", "Premium(Basic):")
    repo.write("a.py", text)
    stamp_as_v1(direct, repo, "a.py", "Basic.seats")
    direct.json("anchor-resolve", "--all")
    (found,) = findings(direct)
    assert (found["check"], found["severity"]) == ("wrong-code", "warning")
    assert "stamped on the wrong code, at line 6" in found["message"]
    assert step in found["message"]
    assert ("--to FILE#SYMBOL" if members == "pass" else "--holds") in direct.run("settle").stdout


def test_a_v1_stamp_on_what_sets_a_field_is_still_on_the_wrong_code(direct, repo):
    made = "    A()\n    {\n        socket = new Socket();\n    }\n"
    repo.write("a.cs", f"class A\n{{\n    Socket socket;\n{made}}}\n")
    stamp_as_v1(direct, repo, "a.cs", "A.socket")
    assert pick(findings(direct), "check") == ["wrong-code"]


def test_a_v1_stamp_on_a_class_does_not_become_its_constructor(direct, repo):
    repo.write("A.java", "class A {\n  A() {\n    init();\n  }\n  int fee() { return 1; }\n}\n")
    stamp_as_v1(direct, repo, "A.java", "A.A")
    assert pick(findings(direct), "check") == ["wrong-code"]


def test_a_v1_stamp_that_names_its_package_is_on_the_right_code(direct, repo):
    repo.write("A.kt", "package com.acme.pay\n\nclass Till {\n  fun a() = 1\n}\n")
    stamp_as_v1(direct, repo, "A.kt", "pay.Till")
    assert findings(direct) == []
    direct.json("anchor-resolve", "--all")
    assert (stored(direct)["means"], findings(direct)) == ("Till", [])


def test_a_v1_stamp_is_still_on_the_wrong_code_after_a_move(direct, repo):
    repo.commit({"a.py": JOBS.replace("pass", "seats = 1")})
    stamp_as_v1(direct, repo, "a.py", "Basic.seats")
    repo.git("mv", "a.py", "b.py")
    direct.text("settle", "--moved")
    assert pick(findings(direct), "check", "file") == [("wrong-code", "b.py")]


def test_an_upgrade_says_when_it_rests_on_a_pattern(direct, repo):
    repo.write("a.groovy", "void deploy() {\n  run()\n}\n")
    stamp_as_v1(direct, repo, "a.groovy", "deploy")
    (result,) = direct.json("anchor-resolve", "--all")[0]["results"]
    assert (result["upgraded"], result["took"]["kind"]) == (True, "pattern")


LOCKED = "def f(book):\n    book.lock()\n    # Why.\n    book.write(1)\n    book.unlock()\n"
LOGGED = LOCKED.replace("    # Why", "    book.log(1)\n    # Why")


@pytest.mark.parametrize(
    ("lines", "after", "called", "now"),
    [
        (
            (4, 4),
            {"a.py": LOCKED.replace("# Why.", "# Why.\n    book.log(1)")},
            "moved",
            "a.py:5-5",
        ),
        ((3, 4), {"a.py": LOGGED}, "moved", "a.py:4-5"),
        ((4, 4), {"a.py": "\n" + LOCKED.replace("(1)", "(2)")}, "changed", "a.py:5-5"),
        ((4, 4), {"a.py": LOCKED.replace("(1)", "( 1 )")}, "cosmetic", None),
        ((4, 4), {"b.py": LOCKED}, "moved", "b.py:4-4"),
        ((4, 4), {"a.py": "\n" * 9, "b.py": "\n" + LOCKED}, "moved", "b.py:5-5"),
    ],
)
def test_an_earlier_span_is_settled_on_its_own_lines(direct, repo, lines, after, called, now):
    repo.commit({"a.py": LOCKED})
    write(direct, "a.py:{}-{}".format(*lines))
    direct.put("fact.a", **direct.frontmatter("fact.a") | {"strauss_fingerprints": None})
    (repo / "a.py").unlink()
    repo.commit(after)
    found = findings(direct, int(called == "changed"))
    assert [(each["check"], each.get("now")) for each in found] == [(called, now)]

    direct.text("settle", "fact.a", "--holds", "--reason", "It is as it was.")
    assert findings(direct) == []
    path = max(after)
    repo.write(path, after[path].replace("write", "erase"))
    assert pick(findings(direct, 1), "check") == ["changed"]


@pytest.mark.parametrize(
    ("encoding", "before", "after"),
    [("latin-1", "Bär", "Bör"), ("cp1251", "да", "не"), ("shift_jis", "許可", "拒否")],
)
def test_a_file_that_is_not_utf8_is_compared_by_its_bytes(direct, repo, encoding, before, after):
    text = 'def label():\n    return "{}"\n'
    repo.write("a.py", text.format(before).encode(encoding))
    write(direct, "a.py#label", "a.py", "a.py:1-2")
    direct.json("remember", "It has a label", "--source", "a.py")
    assert findings(direct) == []
    repo.write("a.py", text.format(after).encode(encoding))
    assert pick(findings(direct, 1), "check") == ["changed"] * 3 + ["source-changed"]


@pytest.mark.parametrize(("on_disk", "typed"), [("NFD", "NFC"), ("NFC", "NFD")])
def test_an_accent_may_be_spelled_either_way(direct, repo, on_disk, typed):
    name, given = (unicodedata.normalize(form, "café.py") for form in (on_disk, typed))
    repo.commit({f"é/{name}": PAY})
    assert pick(write(direct, f"é/{given}#charge"), "state") == ["stamped"]
    repo.commit()
    repo.write(f"é/{name}", PAY.replace("* RATE", "+ RATE"))
    assert "fact.a" in direct.text("brief", f"é/{name}")
    assert direct.json("match", "--uncommitted")
    assert direct.json("check", "--since", "HEAD", "--json", code=1)["errors"] == 1
    assert "+ RATE" in direct.text("reassess", "fact.a", "--with-diff")


def test_an_absolute_path_is_the_same_file(direct, repo):
    repo.write("src/pay.py", PAY)
    given = {"slug": "a", "title": "T", "why": "W.", "anchors": [{"file": f"{repo}/src/pay.py"}]}
    direct.json("write", "fact", "--resolve", stdin=given)
    repo.commit()
    repo.write("src/pay.py", "")
    assert direct.json("check", "--since", "HEAD", "--json", code=1)["errors"] == 1
    assert "fact.a" in direct.text("brief", "src")


def told_of(kb, repo, path):
    """Whether `brief`, the hook, the editor and `match` each name the record for this file."""
    event = {"hook_event_name": "PreToolUse", "tool_name": "Edit", "cwd": str(repo)}
    event["tool_input"] = {"file_path": str(repo / path)}
    matched = [row for row in kb.json("match", "--uncommitted") if row["filePath"] == path]
    return [
        "fact.a" in kb.text("brief", path),
        "fact.a" in kb.run("hook", "claude-code", stdin=event).stdout,
        bool(kb.json("annotate", path)["anchored"]),
        bool(matched),
    ]


@pytest.mark.parametrize(
    "area",
    ["db/", "db", "db/**/*.sql", "*/*/0*.{sql,ddl}", "{db,x,}/", "{x,db/up}/00{1,2}.{sql,ddl}"],
)
def test_a_folder_or_glob_governs_its_files_until_none_is_left(direct, repo, area):
    repo.commit({"db/up/001.sql": "select 1;\n", "other.sql": "select 1;\n"})
    assert pick(write(direct, area), "state") == ["stamped"]
    repo.commit()
    for path in ("db/up/001.sql", "db/up/002.sql", "other.sql"):
        repo.write(path, "select 2;\n")
        assert told_of(direct, repo, path) == [path != "other.sql"] * 4
    assert all("fact.a" in direct.text("brief", folder) for folder in (".", "db", "db/up"))
    (repo / "db/up/001.sql").unlink()
    assert findings(direct) == []
    (repo / "db/up/002.sql").unlink()
    assert pick(findings(direct, 1), "check") == ["gone"]
    listed = direct.text("settle", "--list")
    assert "--to FOLDER/" in listed and "history" not in listed
    assert direct.json("check", "--since", "HEAD", "--json", code=1)["errors"] == 1


def test_a_glob_that_matches_nothing_is_not_stamped(direct, repo):
    assert pick(write(direct, "db/*.sql"), "reason") == ["nothing-matches"]


@pytest.mark.parametrize("edits", [(), ("def charge", "def bill"), ("* RATE", "* RATE + 1")])
def test_a_record_shows_at_the_new_place_of_its_code_at_once(direct, repo, edits):
    repo.write("pay.py", PAY)
    write(direct, "pay.py#charge")
    repo.commit()
    moved = f"def first(): ...\n{PAY.replace(*edits) if edits else PAY}"
    repo.write("billing/till.py", moved)
    assert told_of(direct, repo, "billing/till.py") == [False] * 4
    repo.write("pay.py", "RATE = 3\n")
    assert told_of(direct, repo, "billing/till.py") == [True] * 4
    assert direct.json("annotate", "billing/till.py")["anchored"][0]["place"]["line"] == 7
    assert "fact.a" not in direct.text("brief", "billing/till.py#first")

    direct.json("anchor-resolve", "fact.a", "--rebaseline")
    assert (stored(direct)["file"], findings(direct)) == ("billing/till.py", [])


def test_a_brief_gives_the_new_name_of_renamed_code(direct, repo):
    repo.write("pay.py", PAY)
    write(direct, "pay.py#charge")
    repo.commit()
    repo.write("pay.py", PAY.replace("def charge", "def bill"))
    brief = direct.text("brief", "pay.py")
    assert "pay.py#bill (moved from pay.py#charge)" in brief and "not-found" not in brief


@pytest.mark.parametrize("hash_only", [False, True])
def test_a_rebaseline_follows_a_span_to_its_lines(direct, repo, hash_only):
    repo.commit({"d.yaml": "name: api\nreplicas: 3\n"})
    write(direct, "d.yaml:2-2")
    if hash_only:
        direct.put("fact.a", **direct.frontmatter("fact.a") | {"strauss_fingerprints": None})
    repo.write("d.yaml", "name: api\n\nreplicas: 3\n")
    assert pick(findings(direct), "check") == ["moved"] * hash_only
    direct.json("anchor-resolve", "fact.a", "--rebaseline")
    assert direct.frontmatter("fact.a")["strauss_anchors"][0]["span"] == {"start": 3, "end": 3}
    repo.write("d.yaml", "name: api\n\nreplicas: 1\n")
    assert pick(findings(direct, 1), "check") == ["changed"]
