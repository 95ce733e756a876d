"""Other markup languages and layouts, the code that a page names, and the way back out."""

RST = """\
.. _old-cache:

1. Cache in *memory*
####################

:Status: Accepted
:Created: 4 March 2019

.. warning:: This decision was superseded by :ref:`the next <shared-cache>`.

Context
=======

See ``a_b``, `the guide`_ and :doc:`0002-shared`, where 2 * 3 < 7 [1]_.

#. One

   - Inner

.. code-block:: python

   x = 1

.. uml:: a -> b

.. include:: {secret}

.. raw:: html
   :file: {secret}

.. csv-table::
   :file: {secret}

===== =====
Key   Value
===== =====
ttl   60
===== =====

.. _the guide: https://example.org/guide
.. [1] A note.
"""
ASCIIDOC = """\
= ADR 1: Poll
:toc:
:revdate: 2019-03-04
:state: Accepted

[cols="1h,3"]
|===
|Status
|{state}

|Superseded by
|xref:../2/index.adoc[Push]
|===

== Context

A *slow* https://example.org[feed] and `*x*`.

. One
** Inner

[source,sh]
----
== Status
----

include::{secret}[]
"""


def write(repo, files):
    for name, text in files.items():
        repo.write(f"adr/{name}", text)


def statuses(kb):
    rows = kb.json("import", "adr", "--json")["imported"]
    return {row["conceptId"].removeprefix("decision."): row["status"] for row in rows}


def test_restructuredtext(direct, repo):
    secret = repo.write("secret.txt", "hunter2")
    shared = ".. _shared-cache:\n\nShare\n=====\n\nStatus\n------\n\n**Accepted** 2020-01-02\n"
    pep = "PEP: 3\nTitle: Headers\nStatus: Withdrawn\n\nAbstract\n========\n\nText.\n"
    gone = "Gone\n====\n\n.. deprecated:: 2.0\n   Use the other.\n\nStatus\n---\n\nAccepted\n"
    write(repo, {"0001-memory.rst": RST.format(secret=secret), "0002-shared.rst": shared})
    write(repo, {"pep-0003.rst": pep, "0004-gone.rst": gone})
    assert statuses(direct) == {
        "memory": "superseded",
        "shared": "accepted",
        "gone": "rejected",
        "headers": "rejected",
    }
    meta, body = direct.frontmatter("decision.memory"), direct.body("decision.memory")
    assert (meta["title"], meta["generated"]["at"][:10]) == ("Cache in memory", "2019-03-04")
    assert "hunter2" not in body
    for part in (
        "## Context\n\nSee `a_b`, [the guide](https://example.org/guide) and "
        "[0002-shared](decision.shared.md), where 2 \\* 3 < 7 [^1].\n\n1. One\n\n   - Inner",
        "```python\nx = 1\n```\n\n```rst\n.. uml:: a -> b",
        "| Key | Value |\n|---|---|\n| ttl | 60 |\n\n[^1]: A note.",
    ):
        assert part in body


def test_asciidoc(direct, repo):
    secret = repo.write("secret.txt", "hunter2")
    push = "---\ntitle: Push\n---\nStatus\n------\n\n[.line-through]#Draft# Accepted\n"
    write(repo, {"1/index.adoc": ASCIIDOC.replace("{secret}", str(secret)), "2/index.adoc": push})
    assert statuses(direct) == {"poll": "superseded", "push": "accepted"}
    body = direct.body("decision.poll")
    assert direct.frontmatter("decision.poll")["generated"]["at"].startswith("2019-03-04")
    assert "## Context\n\nA **slow** [feed](https://example.org) and `*x*`.\n\n1. One\n  - " in body
    assert "```sh\n== Status\n```" in body and "hunter2" not in body


def test_a_folder_for_each_decision(direct, repo):
    files = {
        "12-sidecars/README.md": "# KEP-12: Sidecars\n\n## Summary\n\nText.\n",
        "12-sidecars/kep.yaml": "status: implementable\ncreation-date: 2019-03-04\n",
        "13-broken/README.md": "# Broken\n",
        "13-broken/kep.yaml": "status: [withdrawn\n",
        "0014-queue/decision.md": "# Queue\n\nStatus: accepted\n",
        "0014-queue/notes.md": "# Notes\n",
        "use-cron/README.md": "# Cron\n\nStatus: provisional\n",
        "archive/0015-old.md": "# Old\n\nStatus: accepted\n",
    }
    write(repo, files)
    expected = {"sidecars": "accepted", "queue": "accepted", "use-cron": "proposed"}
    assert statuses(direct) == expected | {"old": "rejected"}
    write(repo, {"12-sidecars/kep.yaml": "status: withdrawn\n"})
    assert "source-changed" in direct.text("show", "decision.sidecars")
    report = direct.text("import", "adr")
    assert "now says “withdrawn”" in report and "13-broken/README.md: kep.yaml: " in report


def test_reading_nothing_fails(direct, repo):
    write(repo, {"0001-a.org": "* A\n", "0002-b.rst": "x" * 20_000})
    result = direct.run("import", "adr")
    assert result.code == 1 and "MADR" not in result.stdout and "over the limit" in result.stdout


def test_named_code_is_anchored(direct, repo):
    repo.write(
        "src/books.py", "class BookShelf:\n    def add_book(self): ...\ndef run_all(): ...\n"
    )
    repo.write("src/more.py", "from books import BookShelf\ndef run_all(): ...\n")
    repo.write("bin/index.sh", "true\n")
    hidden = "<!-- made by bin/index.sh,\n[or](../src/more.py) -->"
    write(repo, {"0001-a.md": f"# A\n\n{hidden}\n\n`BookShelf.add_book()`, `run_all`, `NoSuch`.\n"})
    statuses(direct)
    anchors = direct.frontmatter("decision.a")["strauss_anchors"]
    assert anchors == [{"file": "src/books.py", "symbol": "BookShelf.add_book"}]


def test_export_loses_nothing_of_an_imported_record(direct, repo):
    rest = (
        "## Options\n\nA or B.[^1]\n\n## Rejected\n\nB.\n\n## Notes\n\n## Notes\n\n"
        "Status: of the vendor\n\n[^1]: Or C.\n\n"
    )
    write(repo, {"0001-a.md": f"# 1. A\n\nStatus: accepted by all\n\n## Decision\n\nA.\n\n{rest}"})
    write(repo, {"0002-b.md": "# Summary\n\nShort.\n\n# Drawbacks\n\nFew.\n"})
    statuses(direct)
    direct.text("export", "--format", "madr", "--to", "out")
    assert (repo / "out/0001-a.md").read_text() == (
        "# A\n\n## Status\n\naccepted\n\n## Status notes\n\naccepted by all\n\n"
        f"## Decision Outcome\n\nA.\n\n{rest}<!-- strauss-kb export: decision.a -->\n"
    )
    assert "## Summary\n\nShort.\n\n## Drawbacks\n\nFew." in (repo / "out/0002-b.md").read_text()
