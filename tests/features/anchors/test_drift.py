"""Stamping anchors, and what each kind of change to the code is called."""

import json
from pathlib import Path

import pytest

from support.records import pick

PAY = "RATE = 3\n\n\ndef charge(cents):\n    total = cents * RATE\n    return total\n"
EDITED = PAY.replace("cents * RATE", "cents + RATE")
CHARGE = {"file": "pay.py", "symbol": "charge"}
WEAK_SPOTS = json.loads(
    (Path(__file__).parents[2] / "core/code/vectors/weak-spots.json").read_text()
)


def stamp(kb, *anchors, slug="a", **fields):
    given = {"slug": slug, "title": "Charges are cents", "why": "W.", "anchors": anchors} | fields
    written = kb.json("write", "fact", "--resolve", stdin=given)
    assert pick(written["resolved"], "state") == ["stamped"] * len(anchors)
    return written["conceptId"]


def drift(kb, *argv):
    record = kb.json(*argv) if argv else kb.json("show", "fact.a")
    return [a for w in record["warnings"] if w["kind"] == "drifted" for a in w["anchors"]]


def as_the_typescript_tool_stamps(kb):
    fields = kb.frontmatter("fact.a")
    kb.put("fact.a", kb.body("fact.a"), **fields | {"strauss_fingerprints": None})


def classes(kb, code):
    return pick(kb.json("check", "--json", code=code)["findings"], "check")


def test_stamp_drift_and_rebaseline(kb, repo):
    repo.commit({"pay.py": PAY})
    kb.write("fact", "a", anchors=[CHARGE])
    assert kb.json("anchor-resolve", "fact.a", "--check")["results"][0]["state"] == "unstamped"
    (result,) = kb.json("anchor-resolve", "fact.a")["results"]
    assert pick([result], "state", "outcome", "hashKind") == [("stamped", "applied", "ast")]
    (anchor,) = kb.frontmatter("fact.a")["strauss_anchors"]
    assert list(anchor)[2:] == ["hash", "hash_kind", "resolved_at", "lines", "resolver"]
    assert kb.frontmatter("fact.a")["strauss_fingerprints"][0]["hash"] == anchor["hash"]
    before = kb.files()
    assert kb.json("anchor-resolve", "fact.a")["results"][0]["state"] == "match"
    assert kb.files() == before

    repo.write("pay.py", EDITED)
    expected = {"kind": "drifted", "anchors": [CHARGE | {"diffSize": 0, "class": "changed"}]}
    assert kb.json("query", "a")[0]["warnings"][-1] == expected
    assert kb.json("load")["records"][0]["warnings"][-1] == expected
    assert "drifted: pay.py#charge (changed)" in kb.text("pack", "fact.a")
    assert kb.json("doctor", "--json")["counts"]["drifted"] == 1
    assert kb.json("anchor-resolve", "fact.a", code=1)["results"][0]["state"] == "drifted"

    assert kb.json("anchor-resolve", "fact.a", "--rebaseline")["results"][0]["rebaselined"]
    assert drift(kb) == []
    assert pick(kb.log(), "operation") == ["write", "anchor-resolve", "anchor-resolve"]
    assert kb.frontmatter("fact.a")["verified"] == []


@pytest.mark.parametrize("case", WEAK_SPOTS, ids=lambda case: case["name"])
def test_real_edits_drift_and_harmless_ones_do_not(direct, repo, case):
    repo.write(case["file"], case["before"])
    stamp(direct, {"file": case["file"], "symbol": case["symbol"]})
    assert direct.frontmatter("fact.a")["strauss_anchors"][0]["hash"] == case["before_hash"]
    repo.write(case["file"], case["after"])
    blind = case["kind"] == "blind"
    (result,) = direct.json("anchor-resolve", "fact.a", code=int(blind))["results"]
    assert result["state"] == ("drifted" if blind else "match")

    direct.json("anchor-resolve", "fact.a", "--rebaseline")
    assert direct.frontmatter("fact.a")["strauss_anchors"][0]["hash"] == case["after_hash"]
    assert drift(direct) == []


def test_a_constant_outlives_its_semicolon(direct, repo):
    repo.write("a.js", "const MAX = 3;\n")
    stamp(direct, {"file": "a.js", "symbol": "MAX"})
    repo.write("a.js", "const MAX = 3\n")
    assert drift(direct) == []
    repo.write("a.js", "const MAX = 4\n")
    assert pick(drift(direct), "class") == ["changed"]


def test_a_fingerprint_follows_its_hash_and_goes_inert_without_it(direct, repo):
    repo.write("pay.py", PAY)
    stamp(direct, CHARGE)
    fields = direct.frontmatter("fact.a")
    fields["strauss_anchors"][0]["file"] = "new.py"
    direct.put("fact.a", **fields)
    repo.write("new.py", PAY.replace("return total", "return (total)"))
    assert drift(direct) == []

    for inert in ({"hash": "sha256:" + "0" * 64}, {"fingerprint": "v9:abc"}):
        entries = [fields["strauss_fingerprints"][0] | inert, "not an entry"]
        direct.put("fact.a", **fields | {"strauss_fingerprints": entries})
        assert pick(drift(direct), "class") == ["changed"]


def test_a_hash_alone_calls_a_reformat_cosmetic_and_gains_a_fingerprint(direct, repo):
    repo.commit({"pay.py": PAY})
    stamp(direct, CHARGE)
    as_the_typescript_tool_stamps(direct)
    repo.write("pay.py", PAY.replace("return total", "return (total)"))
    assert pick([direct.json("reassess", "fact.a", "--json")], "cosmetic", "packet") == [(1, None)]
    assert classes(direct, 0) == ["cosmetic"]

    repo.write("pay.py", PAY)
    assert direct.json("anchor-resolve", "--all", "--rebaseline")[0]["results"][0]["refreshed"]
    assert len(direct.frontmatter("fact.a")["strauss_fingerprints"]) == 1


def test_a_stamp_from_the_regex_days_says_that_the_resolver_changed(direct, repo):
    from strauss_kb.core.code.digests import hash_text

    repo.write("a.ts", "@sealed\nclass A {\n}\n")
    anchor = {"file": "a.ts", "symbol": "A", "hash": hash_text("class A {\n}")}
    direct.put("fact.a", strauss_anchors=[anchor])
    assert pick(drift(direct), "reason") == ["resolver-changed"]


def test_the_packet(kb, repo):
    repo.commit({"other": ""})
    repo.write("pay.py", PAY)  # stamped before it is committed
    stamp(kb, CHARGE, sections={"Claim": "Whole cents."})
    kb.write("decision", "b", links=[{"rel": "depends_on", "target": "fact.a"}])
    stamped_at = repo.commit()
    repo.commit({"pay.py": EDITED})

    packet = kb.json("reassess", "fact.a", "--with-diff", "--json")["packet"]
    assert packet["claim"] == {"section": "Claim", "text": "Whole cents."}
    assert packet["default"] == "presumed-invalidated"
    assert pick(packet["impact"], "conceptId", "depth") == [("decision.b", 1)]
    assert packet["anchors"][0]["diff"] == {
        "status": "ok",
        "source": "history",
        "ref": stamped_at,
        "unified": "@@ -1,3 +1,3 @@\n def charge(cents):\n-    total = cents * RATE\n"
        "+    total = cents + RATE\n     return total",
        "added": 1,
        "removed": 1,
        "truncated": False,
    }
    assert kb.json("doctor", "--drifted", "--with-diff", "--json")["packets"] == [packet]
    assert "+    total = cents + RATE" in kb.text("doctor", "--drifted", "--with-diff")


def test_a_diff_shows_a_c_body_and_a_change_far_down(direct, repo):
    body = "".join(f"    n += {number};\n" for number in range(400))
    repo.commit({"a.c": f"int fee(int n)\n{{\n{body}    return n;\n}}\n"})
    stamp(direct, {"file": "a.c", "symbol": "fee"})
    repo.write("a.c", f"int fee(int n)\n{{\n{body}    return 0;\n}}\n")
    diff = direct.json("reassess", "fact.a", "--with-diff", "--json")["packet"]["anchors"][0][
        "diff"
    ]
    assert "-    return n;\n+    return 0;" in diff["unified"]
    assert diff["truncated"]


@pytest.mark.parametrize(
    ("file", "text", "anchor", "moved", "expected"),
    [
        ("pay.py", PAY, {"symbol": "charge"}, "billing/new.py", {"symbol": "charge"}),
        ("a.ts", "export const MAX = 3;\n", {"symbol": "MAX"}, "b.ts", {"symbol": "MAX"}),
        ("a.yaml", "a: 1\n", {}, "conf/b.yaml", {}),
        ("a.yaml", "a: 1\nb: 2\n", {"span": {"start": 2, "end": 2}}, "b.yaml", {}),
    ],
)
def test_code_that_moved_to_an_untracked_file_is_followed(
    direct, repo, file, text, anchor, moved, expected
):
    repo.commit({file: text})
    stamp(direct, {"file": file} | anchor)
    (repo / file).unlink()
    repo.write(moved, text)
    assert pick(drift(direct), "class", "reason") == [("gone", "file-missing")]
    assert classes(direct, 0) == ["moved"]
    assert direct.json("doctor", "--drifted", "--json")["rebaselinable"] == ["fact.a"]

    result = direct.json("reassess", "fact.a", "--json")
    assert (result["packet"], pick(result["rebaselined"], "toFile")) == (None, [moved])
    assert direct.frontmatter("fact.a")["strauss_anchors"][0].items() >= expected.items()
    assert drift(direct) == []


def test_a_span_with_only_a_hash_slides_but_not_onto_a_twin(direct, repo):
    repo.commit({"a.yaml": "a: 1\nb: 2\n\nc: 3\nc: 3\n"})
    spans = [{"file": "a.yaml", "span": {"start": line, "end": line}} for line in (1, 2, 4)]
    stamp(direct, *spans)
    as_the_typescript_tool_stamps(direct)
    repo.write("a.yaml", "z: 0\na: 1\nb: 2\n\nc: 4\nc: 3\n")
    result = direct.json("reassess", "fact.a", "--json")
    assert pick(result["rebaselined"], "toSpan") == [{"start": n, "end": n} for n in (2, 3)]
    assert pick(result["packet"]["anchors"], "class") == ["changed"]


@pytest.mark.parametrize(("after", "called"), [(EDITED, "changed"), ("RATE = 3\n", "gone")])
def test_a_twin_never_hides_an_edit(direct, repo, after, called):
    repo.commit({"pay.py": PAY})
    repo.commit({"twin.py": PAY})
    stamp(direct, CHARGE)
    repo.write("pay.py", after)
    result = direct.json("reassess", "fact.a", "--json")
    assert (result["rebaselined"], pick(result["packet"]["anchors"], "class")) == ([], [called])


def test_a_rename_with_an_edit_is_named_and_anchor_set_applies_it(kb, repo):
    repo.commit({"pay.py": PAY})
    stamp(kb, CHARGE)
    repo.write("pay.py", EDITED.replace("charge", "bill"))
    result = kb.json("reassess", "fact.a", "--json")
    assert (result["rebaselined"], result["packet"]["anchors"][0]["renamedTo"]) == ([], "bill")

    carried = kb.frontmatter("fact.a")["strauss_anchors"][0] | {"symbol": "bill"}
    given = {"reason": "Renamed.", "anchors": [carried, {"file": "pay.py", "symbol": "RATE"}]}
    result = kb.json("anchor-set", "fact.a", stdin=given)
    assert result["changes"] == [
        {"op": "move", "from": CHARGE, "to": CHARGE | {"symbol": "bill"}},
        {"op": "add", "to": CHARGE | {"symbol": "RATE"}},
    ]
    assert pick(kb.log()[-1:], "reason", "anchors") == [("Renamed.", result["changes"])]
    assert pick(drift(kb), "class") == ["changed"]

    flags = "--anchor", "pay.py#bill", "--reason", "Read it.", "--resolve"
    result = kb.json("anchor-set", "fact.a", *flags)
    assert (result["baseline"], pick(result["changes"], "op")) == ("stamped", ["drop"])
    assert drift(kb) == []


def test_a_set_that_does_not_resolve_stays_written_and_lists_candidates(direct, repo):
    repo.write("pay.py", PAY)
    direct.write("fact", "a")
    given = {"reason": "R.", "anchors": [CHARGE | {"symbol": "chrage"}]}
    result = direct.json("anchor-set", "fact.a", "--resolve", stdin=given, code=1)
    assert (result["baseline"], result["resolved"][0]["candidates"]) == ("incomplete", ["charge"])
    assert direct.frontmatter("fact.a")["strauss_anchors"] == given["anchors"]
    twice = {"reason": "R.", "anchors": [CHARGE, CHARGE]}
    assert "duplicate" in direct.refuses("anchor-set", "fact.a", stdin=twice)


def test_a_root_with_none_of_the_files_is_doubted_unless_it_was_named(direct, repo):
    direct.put("fact.a", strauss_anchors=[CHARGE | {"hash": "sha256:" + "0" * 64}])
    assert drift(direct) == []
    assert "--repo-root" in direct.run("show", "fact.a").stderr
    assert pick(drift(direct, "show", "fact.a", "--repo-root", "."), "class") == ["gone"]


def test_unreadable_code_is_a_finding(kb, repo, tmp_path):
    import os

    (tmp_path / "secret").write_text("x")
    (repo / "link").symlink_to(tmp_path / "secret")
    os.mkfifo(repo / "fifo")
    repo.write("huge", "x" * 2**21)
    files = ["../secret", "link", "fifo", "huge"]
    kb.put("fact.a", strauss_anchors=[{"file": f, "hash": "sha256:" + "0" * 64} for f in files])
    reasons = ["outside-repo", "outside-repo", "file-unreadable", "file-too-large"]
    assert pick(drift(kb), "reason") == reasons
    assert len(kb.json("reassess", "fact.a", "--with-diff", "--json")["packet"]["anchors"]) == 4


def test_check_gates_on_errors_and_on_live_drift(kb, repo):
    repo.commit({"pay.py": PAY})
    assert "no base" in kb.fails("check")
    stamp(kb, CHARGE, title="100% sure\n::error::forged")
    assert kb.text("check").startswith("0 errors")

    repo.write("pay.py", EDITED)
    assert kb.text("check", code=1).startswith("error: pay.py:4: fact.a: pay.py#charge has changed")
    annotation, _ = kb.text("check", "--format", "github", code=1).splitlines()
    assert annotation.startswith("::error file=pay.py,line=4,title=fact.a (changed)::")
    assert "100%25 sure" in annotation
    (found,) = kb.json("check", "--format", "sarif", code=1)["runs"][0]["results"]
    assert found["locations"][0]["physicalLocation"]["region"] == {"startLine": 4}

    kb.json("status", "fact.a", "rejected")
    assert classes(kb, 0) == []
    kb.put_text("fact.b.md", "")
    (found,) = kb.json("check", "--format", "json", code=1)["findings"]
    assert (found["check"], found["file"]) == ("parse", ".strauss/kb/fact.b.md")


def test_check_since_judges_only_what_the_branch_did(direct, repo, tmp_path):
    repo.write("pay.py", PAY)
    stamp(direct, CHARGE)
    stamp(direct, CHARGE | {"symbol": "RATE"}, slug="rate")
    direct.put_text("fact.broken.md", "")
    repo.commit({"pay.py": EDITED})
    repo.git("switch", "--quiet", "--create", "topic")
    repo.commit({"pay.py": EDITED + "\n\ndef other(): ...\n"})
    assert direct.json("check", "--since", "main", "--json")["findings"] == []
    assert "not a commit" in direct.fails("check", "--since=-x")

    repo.commit({"pay.py": EDITED.replace("= 3", "= 4")})
    shallow = tmp_path / "shallow"
    repo.git("clone", "--quiet", "--depth=1", "--no-single-branch", f"file://{repo}", str(shallow))
    for cwd, ref in ((repo.path, "main"), (shallow, "origin/main")):
        found = direct.json("check", "--since", ref, "--json", code=1, cwd=cwd)["findings"]
        assert pick(found, "conceptId") == ["fact.rate"]


def test_a_method_that_left_its_class_is_not_a_match(direct, repo):
    method = "    def limit(self):\n        return 3\n"
    repo.commit({"a.py": f"class A:\n{method}"})
    stamp(direct, {"file": "a.py", "symbol": "A.limit"})
    repo.write("a.py", f"class A:\n    pass\n\n\nclass B:\n{method}")
    assert pick(drift(direct), "class") == ["gone"]
    assert pick(direct.json("reassess", "fact.a", "--json")["rebaselined"], "toSymbol") == [
        "B.limit"
    ]


@pytest.mark.parametrize("hash_only", [False, True])
def test_a_span_edited_in_place_has_not_moved_to_a_new_copy(direct, repo, hash_only):
    repo.commit({"d.yaml": "b:\n  on: true\n"})
    stamp(direct, {"file": "d.yaml", "span": {"start": 2, "end": 2}})
    if hash_only:
        as_the_typescript_tool_stamps(direct)
    repo.write("d.yaml", "b:\n  on: false\nc:\n  on: true\n")
    assert classes(direct, 1) == ["changed"]


def test_a_copy_beside_an_edited_namesake_is_left_to_a_reader(direct, repo):
    repo.commit({"pay.py": PAY})
    stamp(direct, CHARGE)
    (repo / "pay.py").rename(repo / "backup.py")
    repo.write("new.py", EDITED)
    (anchor,) = direct.json("reassess", "fact.a", "--json")["packet"]["anchors"]
    assert anchor["candidates"] == ["backup.py#charge", "new.py#charge"]


def test_a_file_renamed_and_reformatted_has_moved(direct, repo):
    repo.commit({"a.py": "x = 'a'\n"})
    stamp(direct, {"file": "a.py"})
    (repo / "a.py").unlink()
    repo.write("b.py", 'x = "a"\n')
    assert classes(direct, 0) == ["moved"]
