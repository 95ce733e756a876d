"""What `suggest` offers, what it leaves out, and what accepting writes."""

import pytest

from strauss_kb.features.suggesting.claims import claim_in
from support.person import Person

LOCK = "The lock must be taken before the read, because a refund can race with it."
PAY = f"""\
def charge(total):
    # {LOCK}
    return total


def refund(total):
    # We round down on purpose for each line of the invoice.
    return -total
"""
REMARK = "Never cache the token here, because it leaks between tenants."


def offered(kb, *words, **options):
    return kb.json("suggest", *words, **options)["suggestions"]


def places(suggestions):
    return [
        f"{a['file']}#{a.get('symbol') or a.get('span', {}).get('start', '')}"
        for each in suggestions
        for a in each["anchors"]
    ]


@pytest.mark.parametrize(
    ("passage", "type", "title", "why"),
    [
        (LOCK, "constraint", LOCK[:-1], "Because a refund can race with it."),
        (
            "NOTE: read the index first and the log second. This is to avoid a race with sweeps.",
            "fact",
            "Read the index first and the log second",
            "This is to avoid a race with sweeps.",
        ),
        (
            "Keep this table in sync with the one in schema.sql",
            "constraint",
            "Keep this table in sync with the one in schema.sql",
            "Keep this table in sync with the one in schema.sql",
        ),
        (
            "We poll as a workaround for a kernel bug, see https://example.com/1",
            "decision",
            "We poll as a workaround for a kernel bug",
            "We poll as a workaround for a kernel bug, see https://example.com/1",
        ),
        (
            f"Every key has to hold the name of its region because {'so very ' * 20}many differ.",
            "fact",
            "Every key has to hold the name of its region",
            f"Because {'so very ' * 20}many differ.",
        ),
        (
            "The driver reuses its buffer, so we have to copy each row.",
            "fact",
            "The driver reuses its buffer, so we have to copy each row",
            "The driver reuses its buffer",
        ),
        (
            "To avoid a deadlock with the sweeper, take the locks by name.",
            "fact",
            "To avoid a deadlock with the sweeper, take the locks by name",
            "To avoid a deadlock with the sweeper",
        ),
        (
            "We walk with a stack instead of recursion. Deep trees would overflow.",
            "decision",
            "We walk with a stack instead of recursion",
            "Deep trees would overflow.",
        ),
        (
            "The header must be written in one piece. The footer has a bug of its own.",
            "constraint",
            "The header must be written in one piece",
            "The header must be written in one piece.",
        ),
        (
            'The spec says "send it once." Each retry of a request must carry a new id.',
            "constraint",
            "Each retry of a request must carry a new id",
            "Each retry of a request must carry a new id.",
        ),
        (
            "Sort the keys by their bytes. This is needed for stable hashes.",
            "fact",
            "Sort the keys by their bytes",
            "This is needed for stable hashes.",
        ),
    ],
)
def test_a_claim_is_made_of_its_source(passage, type, title, why):
    assert claim_in(passage)[:3] == (type, title, why)


@pytest.mark.parametrize(
    "passage",
    [
        "Add up the lines of the invoice and return the total.",
        "Because of that.",
        "This is needed because of the case above.",
        "TODO: maybe we must sort the rows here first?",
        "If the user is known, greet them by name. Otherwise, say hello.",
        "There were no trailers, so send an empty frame.",
        "Second, the sum must be cast to avoid an overflow in `total()` on Windows.",
        "If it is, the reader must wait, because `peek()` would hang on Windows.",
        "FIXME: `flush()` must run before `close()`, because it would leak on Windows.",
        "A crash on Windows got me to drop `flush()` to avoid breaking old readers.",
    ],
)
def test_narration_and_doubt_are_no_claims(passage):
    assert claim_in(passage) is None


PLAIN = "Copy the rows of each open invoice {}because the printer {} them."


@pytest.mark.parametrize(
    ("sign", "claim", "grounds"),
    [
        (+1, "instead of sharing ", "sorts"),
        (+1, "before the sweep ", "sorts"),
        (+1, "with `deep_copy` ", "sorts"),
        (+1, "and be sure of the count ", "sorts"),
        (+1, "", "would sort"),
        (+1, "", "corrupts"),
        (+1, "", "on Windows sorts"),
        (-1, "in the next step ", "sorts"),
        (-1, "like this ", "sorts"),
        (-1, "anyway ", "sorts"),
        (-1, "that we got ", "sorts"),
        (-1, "", "only needs"),
    ],
)
def test_what_raises_and_lowers_a_claim(sign, claim, grounds):
    plain, varied = claim_in(PLAIN.format("", "sorts")), claim_in(PLAIN.format(claim, grounds))
    assert sign * ((varied.worth if varied else 0) - plain.worth) > 0


@pytest.mark.parametrize(
    "words",
    [
        "to make sure that",
        "in order to see that",
        "as the printer checks that",
        "but this would mean that",
        "which breaks unless",
    ],
)
def test_ways_to_give_a_reason(words):
    claim = claim_in(f"Copy the rows of each invoice, {words} totals match.")
    assert claim.why.lower() == f"{words} totals match."


def test_a_sentence_that_runs_on_ranks_lower():
    short, long = (PLAIN.format("for the day ", "sorts, " * n) for n in (14, 30))
    assert claim_in(short).worth > claim_in(long).worth


def test_a_comment_is_anchored_to_what_it_is_about(direct, repo):
    files = {
        "a.py": f"\ufeffclass A:\r\n    def f(self):\r\n        # {REMARK}\r\n        pass\r\n",
        "b.ts": "// Our limit must stay below theirs, or else uploads hang.\nlet MAX;\n",
        "c.c": "int f(void) {\n  /* Do not free the row,\n   * since the caller owns it. */\n}",
        "d.rs": "fn g() {\n    h(); // Must run before any thread, to avoid a deadlock\n}\n",
        "e.yml": "db:\n  # Pinned to this version because the next one corrupts dates\n  tag: 15\n",
        "f.py": "import a\n\n# Always patch sockets first, because ssl keeps its own.\npatch()\n",
        "g.cc": "namespace n {\n// Never reorder these, because the ABI breaks.\n#include <a>\n}",
    }
    repo.commit(files)
    before = direct.files()
    found = offered(direct)
    assert sorted(places(found)) == [
        "a.py#A.f",
        "b.ts#MAX",
        "c.c#f",
        "d.rs#g",
        "e.yml#db.tag",
        "f.py#4",
        "g.cc#3",
    ]
    first = next(each for each in found if each["source"] == "a.py:3")
    assert first | {"key": ""} == {
        "key": "",
        "type": "constraint",
        "title": f"A.f: {REMARK[:-1]}",
        "why": "Because it leaks between tenants.",
        "quote": REMARK,
        "source": "a.py:3",
        "anchors": [{"file": "a.py", "symbol": "A.f"}],
    }
    assert direct.files() == before


def test_what_is_left_out(direct, repo):
    code = f"# {REMARK}\nX = 1\n"
    repo.commit(
        {
            "licence.py": f"# Copyright the authors. {REMARK}\nX = 1\n",
            "docstring.py": f'def f():\n    """Get it.\n\n    # {REMARK}\n    """\n',
            "Doc.java": f"/** {REMARK} */\nclass Doc {{}}\n",
            "doc.rs": f"/// {REMARK}\nfn f() {{}}\n",
            "doc.go": f"package a\n\n// {REMARK}\nfunc Get() {{}}\n",
            "doc.rb": f"# {REMARK}\ndef get; end\n",
            "doc.h": f"// {REMARK}\nint get(void);\n",
            "dead.js": f'// if (x) {{\n//   fail("{REMARK}");\n// }}\nlet x;\n',
            "banner.py": f"# Code generated by protoc.\n\n{code}",
            "vendor/lib.py": code,
            "marked.py": code,
            "copied.py": code,
            ".gitattributes": "marked.py linguist-generated\ncopied.py linguist-vendored\n",
            ".env": code,
            "binary.c": b"\0\xff /* \xfe",
        }
    )
    assert offered(direct) == []
    repo.write("own.py", code)
    assert places(offered(direct)) == ["own.py#X"]


def test_busy_code_comes_first_and_a_path_narrows(direct, repo):
    other = "# Never log the password here, because it leaks into backups.\nX = 1\n"
    repo.commit({"a/quiet.py": other, "b/core.py": f"# {REMARK}\nX = 1\n"})
    assert places(offered(direct)) == ["a/quiet.py#X", "b/core.py#X"]
    repo.commit({"app.py": "from b.core import X\n"})
    assert places(offered(direct, "--limit", 1)) == ["b/core.py#X"]
    assert places(offered(direct, ".", cwd="a")) == ["a/quiet.py#X"]
    assert direct.json("suggest")["uncovered"] == [
        {"file": "b/core.py", "commits": 1, "importers": 1}
    ]
    direct.write("fact", "all", anchors=[{"file": "b"}])
    assert "uncovered" not in direct.json("suggest")


def test_commits_that_explain_code_that_is_still_there(direct, repo):
    def change(name, value, message):
        return repo.commit({f"{name}.py": f"def {name}():\n    return {value}\n"}, message)

    for name in ("fixed", "rewritten", "undone", "silent"):
        change(name, 0, "Add a function")
    fix = change("fixed", 1, f"Fix double refunds\n\n{LOCK}\n\nSigned-off-by: T <t@example.com>")
    change("rewritten", 1, f"Fix tokens\n\n{REMARK}")
    change("rewritten", 2, "Start again")
    change("silent", 1, "Fix a crash because of a race in the reader")
    bad = change("undone", 1, "Fix speed\n\nRows must be fetched in parallel, because it is slow.")
    why = "Parallel fetches deadlock on the old replicas."
    revert = change("undone", 0, f'Revert "Fix speed"\n\nThis reverts commit {bad}.\n\n{why}')
    found = offered(direct)
    assert places(found) == ["fixed.py#fixed", "undone.py#undone"]
    assert [each["source"] for each in found] == [f"git:{fix}", f"git:{revert}"]
    assert found[0]["quote"] == f"Fix double refunds. {LOCK}"
    assert (found[1]["title"], found[1]["why"]) == ('undone: Revert "Fix speed"', why)
    (kept,) = direct.json("suggest", "--accept", found[1]["key"])["accepted"]
    assert direct.frontmatter(kept["conceptId"])["sources"][0]["resource"] == f"git:{revert}"


OVERFLOW = "A name of more than 255 bytes could overflow the header\n(which is fixed in size)."


@pytest.mark.parametrize(
    ("message", "title"),
    [
        (f"Fix long names.\n\n{OVERFLOW}\n\nBug: https://example.com/1", "pack: Fix long names"),
        (f"wire: Stop an overflow\n\n{OVERFLOW}", "wire: Stop an overflow"),
        (f"Fix long names\n\nPorted-by: T <t@example.com>\n * {OVERFLOW}", None),
        ("Fix long names\n\nThanks to all who took the time to report.", None),
        (f"Tidy long names\n\n{OVERFLOW}", None),
    ],
)
def test_a_fix_is_its_subject_and_what_went_wrong(direct, repo, message, title):
    repo.commit({"wire.py": "def pack():\n    return 0\n"})
    repo.commit({"wire.py": "def pack():\n    return 1\n"}, message)
    why = OVERFLOW.replace("\n", " ")
    found = [(s["title"], s["why"], s["quote"].endswith(why)) for s in offered(direct)]
    assert found == ([(title, why, True)] if title else [])


def test_a_fix_to_several_definitions_is_named_after_none(direct, repo):
    code = "def pack():\n    return {0}\n\n\ndef unpack():\n    return -{0}\n"
    repo.commit({"wire.py": code.format(1)})
    repo.commit({"wire.py": code.format(2)}, f"Fix long names\n\n{OVERFLOW}")
    assert [each["title"] for each in offered(direct)] == ["Fix long names"]


@pytest.mark.parametrize(
    ("path", "text", "title"),
    [
        ("agents.md", "Never edit `pay.py` by hand.", "Never edit `pay.py` by hand"),
        ("docs/AGENTS.md", "Never edit `pay.py` by hand.", "Never edit `pay.py` by hand"),
        ("docs/agents.md", "Never edit `pay.py` by hand.", None),
        ("AGENTS.md", "**Money.** Never edit `pay.py` by hand.", "Never edit `pay.py` by hand"),
        (
            "AGENTS.md",
            "Never edit `a/**`, `b/**` or `pay.py`",
            "Never edit `a/**`, `b/**` or `pay.py`",
        ),
        ("AGENTS.md", "You should also read NOTES.md first.", None),
        ("AGENTS.md", "You should also read [the notes](NOTES.md) first.", None),
        ("AGENTS.md", "Keep examples out of `NOTES.md`.", "Keep examples out of `NOTES.md`"),
        ("AGENTS.md", "Always use short names (e.g., `pay.py`).", None),
    ],
)
def test_what_a_guide_only_mentions_is_no_rule(direct, repo, path, text, title):
    repo.commit({path: text, "pay.py": "", "NOTES.md": ""})
    assert [each["title"] for each in offered(direct)] == ([title] if title else [])


def test_rules_that_name_a_file_or_symbol(direct, repo):
    guide = """\
# Never skip `pay.py`

- **Never** edit `db/schema.sql` by hand. Otherwise the next migration
  overwrites it.
- Always call `take_fee()` for money.
- Be kind, and never push to `main`.
- Do not touch `gone.py` at all.
- The entry point is in pay.py today.

```
never run pay.py in here
```
"""
    repo.commit({"AGENTS.md": guide, "db/schema.sql": "", "pay.py": "def take_fee(): pass\n"})
    found = offered(direct)
    assert places(found) == ["db/schema.sql#", "pay.py#take_fee"]
    assert [found[0][field] for field in ("title", "why", "source")] == [
        "Never edit `db/schema.sql` by hand",
        "Otherwise the next migration overwrites it.",
        "AGENTS.md:3",
    ]
    assert places(offered(direct, "db")) == ["db/schema.sql#"]


def test_an_adr_folder_is_named_until_it_is_imported(direct, repo):
    adr = "# 1. Use queues\n\n## Status\n\nAccepted\n\n## Decision\n\nWe use queues.\n"
    repo.commit({"docs/adr/0001-use-queues.md": adr, "src/decisions/rule.py": ""})
    assert direct.json("suggest")["adrFolders"] == [{"path": "docs/adr", "documents": 1}]
    direct.text("import", "docs/adr")
    assert direct.json("suggest") == {"suggestions": []}


def test_accepted_suggestions_are_stamped_and_not_offered_again(direct, repo):
    repo.commit({"pay.py": PAY})
    keys = [each["key"] for each in offered(direct)]
    first, second = (a["conceptId"] for a in direct.json("suggest", "--accept", *keys)["accepted"])
    meta = direct.frontmatter(first)
    assert meta["strauss_anchors"][0]["symbol"] == "charge" and meta["strauss_anchors"][0]["hash"]
    assert meta["sources"] == [
        {"id": f"suggestion-{keys[0]}", "resource": "pay.py", "title": "pay.py:2"}
    ]
    assert f"    {LOCK}" in direct.body(first)
    direct.text("check")
    direct.text("forget", second)
    files = direct.files()
    assert first in direct.run("suggest", "--accept", keys[0]).stderr and direct.files() == files
    (repo / "pay.py").unlink()
    repo.write("billing.py", PAY.replace(", because", ",\n    # because"))
    assert offered(direct) == []


def test_an_agent_rewords(direct, repo):
    repo.commit({"pay.py": PAY})
    key = direct.call("kb_suggest")["suggestions"][0]["key"]
    done = direct.call("kb_suggest", accept=[key], title="Lock first", why="Refunds race.")
    assert done["accepted"] == [{"key": key, "conceptId": "constraint.lock-first"}]
    assert direct.frontmatter("constraint.lock-first")["description"] == "Refunds race."
    assert places(offered(direct)) == ["pay.py#refund"]


def test_mistakes_write_nothing(direct, repo):
    repo.commit({"pay.py": PAY})
    one, two = (each["key"] for each in offered(direct))
    for words, cause in [
        (["--accept", one, "f00"], "no suggestion has the key f00"),
        (["--accept", f"{one},{two}", "--title", "T"], "just one"),
        (["--why", "W"], "just one"),
        (["--accept", one, "--title", " "], "must not be blank"),
        (["nowhere"], "there is no nowhere"),
        ([".."], "outside the repository"),
    ]:
        assert cause in direct.refuses("suggest", *words)
    assert not direct.base.exists()


def test_init_ends_by_pointing_to_it(direct):
    assert direct.json("init")["next"][-1].startswith("strauss-kb suggest")


def test_the_walk(direct, repo):
    more = "\n# Keep this list in sync with the one in\x1b[2J the app.\nKINDS = []\n"
    repo.commit({"pay.py": PAY + more, "token.py": f"# {REMARK}\nX = 1\n"})
    keys = [each["key"] for each in offered(direct)]
    person = Person(direct, "suggest")
    person.answers("[q] quit? ", "a")
    person.answers("[q] quit? ", "s")
    assert len(direct.ids("list")) == 1  # each answer is saved at once
    person.answers("[q] quit? ", "r")
    person.answers("Title (Enter keeps it): ", "Two lists\n")
    person.answers("Why (Enter keeps it): ", "\n")
    person.answers("[q] quit? ", "q")
    person.sees("2 suggestions left")
    assert person.process.wait(60) == 0 and "\x1b[2J" not in person.screen
    assert direct.frontmatter("constraint.two-lists")["description"].startswith("Keep this list")
    assert [each["key"] for each in offered(direct)] == [keys[1], keys[3]]
