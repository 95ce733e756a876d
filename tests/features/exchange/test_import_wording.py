"""Statuses, supersessions, dates and titles, as teams really write them."""

import pytest


def page(status, title="T", above=""):
    return f"# {title}\n\n{above}\n\n## Status\n\n{status}\n\n## Context\n\nWhy.\n"


def imported(kb, repo, files, *flags):
    for name, text in files.items():
        repo.write(f"adr/{name}", text)
    return {row["file"]: row for row in kb.json("import", "adr", "--json", *flags)["imported"]}


def numbered(texts):
    return {f"{n:04}-n{n}.md": text for n, text in enumerate(texts, 101)}


def badge(word):
    return f"![status](https://example.org/badge/status-{word}-blue)"


# By what each must become. `accepted?` is current, with a note.
STANDINGS = {
    "accepted": [
        *map(page, ["Implementable", "Partially implemented", "2021-05-21 accepted"]),
        *map(page, ["Acceptée", "ANGENOMMEN", "Aprobada", "Aceito", "Accepted / Implemented"]),
        *map(page, [badge("approved"), "[Accepted](https://example.org/7)", "Live"]),
        page("Proposed → Accepted"),
        page("Accepted in principle. Pending implementation."),
        page("Accepted\n\nSuperseded by: none\n\nSupersedes: —"),
        page("Accepted\n\nSuperseded by:\nDate: 2020-01-02"),
        page("Accepted", title="Deprecated endpoints answer 410"),
        page("Accepted", above="Rejected: polling, webhooks"),
        page("Accepted") + "\nIf this decision is reverted, drop the table.\n",
        "---\nstatus: implemented\nsuperseded-by: n/a\ndeprecated: false\n---\n# T\n",
        "# T\n\n**Date:** 2020-01-02 · **Status:** Accepted\n",
        page("Accepted", above="| Field | Value |\n|-|-|\n| Superseded | |\n| Deprecated | no |"),
        "# T\n\n**Status**\n\nAccepted\n",
        "# T\n\n## Decision\n\nNo status is stated, so one is assumed.\n",
    ],
    "accepted?": [
        page("Accepted. Builds on ADR 8 (which superseded ADR 7)"),
        page("Accepted\n\nOur older guidance on quotas is\nsuperseded for paying users."),
        page("Accepted, partly superseded by the new gateway"),
        page("Accepted. Will be deprecated next year."),
        page("Deprecated 2020-01-02\n\nAccepted 2021-03-04"),
        "---\nstatus: accepted\n---\n" + page("Proposed"),
        page("Accepted") + "\n## Links\n\nSuperseded by a managed service.\n",
    ],
    "rejected": [
        *map(page, ["Accepted, then rolled back", "Approved (obsolete as of 2023)", "Binned"]),
        *map(page, ["Accepted -> Replaced", "Accepted\n\nRetired: the host is gone."]),
        *map(page, ["Rejeté", "Veraltet", "Sustituida por otra", "Revogado", "Withdrawn"]),
        *map(page, ["Reverted after an outage.", badge("rejected"), "Accepted but now obsolete"]),
        page("Accepted 2019-02-03\n\nDeclined 2020-04-05 after a pilot"),
        page("Accepted 2019-02-03 superseded by the gateway"),
        page("Accepted. The approach here has been superseded by the gateway."),
        page("Accepted — no longer applies"),
        page("Akzeptiert, später verworfen"),
        page("Likely superseded by [a proposal](https://example.org/1)."),
        page("| Date | Status |\n|-|-|\n| 2021-01-02 | Retired |\n| 2020-01-02 | Accepted |"),
        page("Accepted", title="[DEPRECATED] T"),
        page("Accepted", title="T (superseded)"),
        page("Accepted", above="> [!WARNING]\n> **Deprecated:** use the gateway."),
        page("Accepted", above=badge("deprecated")),
        page("Accepted") + "\n## Update\n\nWe moved. This decision has been reversed.\n",
        "---\nstatus: accepted\n---\n" + page("Deprecated"),
        "---\nstatus: implemented\nsupersededBy: [KEP-9999]\n---\n# T\n",
        "---\nstatus: accepted\ndeprecated: true\n---\n# T\n",
        '+++\ntitle = "T"\ndate = 2020-01-02\n[extra]\nstatus = "withdrawn"\n+++\nText.\n',
        "# T\n\n<table><tr><th>Status</th><td>Rejected</td></tr></table>\n",
        "# T\n\n## Overview\n\n### Status\n\nRejected\n",
        "# T\n\nOpened: Proposed (2020-01-02)\nClosed: Rejected (2020-02-03)\n",
        "#T\n\n##Status\n\nRejected\n",
        "# T\n\n## Estado\n\nRechazada\n",
    ],
    "proposed": [
        *map(page, ["Provisional", "Vorgeschlagen", "Simmering", "~~Accepted~~", "Not accepted"]),
        page("Partly superseded"),
        page("![status](https://example.org/7.svg)"),
    ],
}


def test_each_wording_gets_its_standing(direct, repo):
    expected = {text: status for status, texts in STANDINGS.items() for text in texts}
    files = numbered(expected)
    own_words = ("--status-map", "live=accepted", "--status-map", "Binned=deprecated")
    rows = imported(direct, repo, files, "--dry-run", "--assume-status", "accepted", *own_words)
    found = {}
    for name, row in rows.items():
        doubts = [note for note in row.get("notes", ()) if "two things" in note]
        found[files[name]] = row["status"] + "?" * bool(doubts and row["status"] == "accepted")
    assert found == expected


@pytest.mark.parametrize("pair", ["parked", "parked=later", "=accepted"])
def test_a_bad_status_map_is_refused(direct, pair):
    assert "WORD=STATUS" in direct.refuses("import", ".", "--status-map", pair)


# What the older page and the newer say, with {} for the other's number; and the older's status.
SUPERSESSIONS = [
    ("Accepted", "Accepted. Supersedes the retry section of ADR {}.", "accepted"),
    ("Accepted", "Accepted. Supersedes the retry limit in ADR-{}.", "accepted"),
    ("Accepted", "Accepted. Supersedes ADR-{} for mobile clients", "accepted"),
    ("Accepted", "Accepted. Replaces PR #{}", "accepted"),
    ("Accepted", "Accepted. Supersedes the decision in ADR-{}.", "superseded"),
    ("Accepted", "Accepted. ADR-{} is superseded by this one.", "superseded"),
    ("Accepted", "Deprecated\n\nSupersedes ADR-{}", "superseded"),
    ("Accepted", "Accepted\n\nReplaces: RFC-0{}", "superseded"),
    ("Implemented\n\nSuperseded-By: RFC-0{}", "Accepted", "superseded"),
    ("Deprecated in favour of ADR {}", "Accepted", "superseded"),
    ("Remplacée par l'ADR-{}", "Acceptée", "superseded"),
    ("Acceptée", "Acceptée\n\nRemplace ADR-{}", "superseded"),
    ("Ersetzt durch ADR-{}", "Akzeptiert", "superseded"),
    ("Akzeptiert", "Akzeptiert\n\nErsetzt ADR-{}", "superseded"),
    ("Aceptada", "Aceptada. Reemplaza al ADR-{}", "superseded"),
    ("Substituída pela ADR-{}", "Aceita", "superseded"),
    ("Superseded by OEP-{}", "Accepted", "rejected"),
]


def test_who_replaces_whom(direct, repo):
    texts = []
    for at, (old, new, _) in enumerate(SUPERSESSIONS):
        texts += [page(old.format(102 + 2 * at)), page(new.format(101 + 2 * at))]
    rows = list(imported(direct, repo, numbered(texts), "--dry-run").values())
    found = [(*case[:2], row["status"]) for case, row in zip(SUPERSESSIONS, rows[::2], strict=True)]
    assert found == SUPERSESSIONS
    assert [row["file"] for row in rows[1::2] if row["status"] != "accepted"] == ["0114-n114.md"]
    assert rows[0]["notes"] == ["0102-n102.md replaces a part of it"]


def test_dates(direct, repo):
    lines = [
        *("Date approved: 2019-03-04", "- Date 2019-03-04", "Date: 2019-Mar-04", "2019-03-04"),
        *("Date : 4 mars 2019", "Datum: 4. März 2019", "Fecha: 4 de marzo de 2019"),
        *("Data: 4 de março de 2019", "Datum: 04.03.2019", "Start Date: March 4th, 2019"),
        *("Updated: 2022-01-01\nCreated: 2019/3/4", "Date: 04/03/2019"),
    ]
    files = numbered(page("Accepted", above=line) for line in lines)
    unclear = imported(direct, repo, files, "--dry-run")
    assert [name for name, row in unclear.items() if "notes" in row] == ["0112-n112.md"]
    rows = imported(direct, repo, {"0001-day-first.md": page("Draft", above="Date: 28/03/2019")})
    dates = [direct.frontmatter(rows[name]["conceptId"])["generated"]["at"] for name in files]
    assert dates == ["2019-03-04T00:00:00.000Z"] * len(lines)


def test_titles_and_names(direct, repo):
    cases = {
        "0001-a.md": ("#\xa0Keep logs", "a", "Keep logs"),
        "0002-b.md": ("# 2 Rotate keys", "b", "Rotate keys"),
        "0003-c.md": ("# *Ship* [it](x.md) 🧑\u200d🚀", "c", "Ship it 🧑\u200d🚀"),
        "0004-d.md": ("# 12 factors for `Vec<T>`", "d", "12 factors for `Vec<T>`"),
        "0005-no-title.md": ("# Summary", "no-title", "no title"),
        "ops-eu-006-f.md": ("# OPS-006: Six", "f", "Six"),
        "ADR0007V02-g.md": ("# Seven", "g", "Seven"),
        "use-http-2.md": ("# ISO 8601 dates", "use-http-2", "ISO 8601 dates"),
    }
    files = {name: f"{heading}\n\nStatus: accepted\n" for name, (heading, *_) in cases.items()}
    rows = imported(direct, repo, files | {"CLAUDE.md": "Status: ask first\n"})
    ids = {name: row["conceptId"] for name, row in rows.items()}
    assert {name: (id_, direct.frontmatter(id_)["title"]) for name, id_ in ids.items()} == {
        name: (f"decision.{slug}", title) for name, (_, slug, title) in cases.items()
    }


def test_the_report_starts_with_what_needs_a_look(direct, repo):
    texts = [page("Accepted"), page("Simmering"), page("Accepted, partly obsolete"), b"\xff"]
    for name, text in numbered(texts).items():
        repo.write(f"adr/{name}", text)
    report = direct.text("import", "adr")
    marks = ["Look at these first", "0104-", "0103-", "0102-", "The rest", "0101-", "No date"]
    assert sorted(marks, key=report.index) == marks
    assert "partly obsolete" in direct.frontmatter("decision.n103")["strauss_imported"]["doubt"]
    repo.write("adr/0101-n101.md", page("Withdrawn"))
    assert "now says “Withdrawn”" in direct.text("import", "adr").split("\n")[3]
