"""A write names the live records whose titles are very close, with no model."""

import pytest

from support.records import replaced_by

OLD = "The cache key includes the region"


@pytest.mark.parametrize(
    ("old", "new", "is_close"),
    [
        (OLD, "Cache keys include regions", True),
        (OLD, "The REGION is included in the cache key.", True),
        (OLD, "The cache key includes the tenant", True),
        (OLD, "The cache is emptied every night", False),
        (OLD, "Cache", False),
        (OLD, "???", False),
        ("図書館の本は二週間借りられます", "図書館の本は三週間借りられます", True),
        ("図書館の本は二週間借りられます", "図書館は月曜日に休みます", False),
    ],
)
def test_which_titles_are_close(direct, old, new, is_close):
    direct.put("fact.old", title=old)

    written = direct.json("write", "fact", stdin={"slug": "new", "title": new, "why": "Why."})

    assert written.get("closeIds") == (["fact.old"] if is_close else None)
    assert direct.path("fact.new").exists()


def test_the_writer_is_given_the_command_that_settles_it(kb):
    kb.put("fact.old", title=OLD)

    done = kb.run("remember", "Cache keys include regions")

    step = "strauss-kb supersede fact.old fact.cache-keys-include-regions"
    assert done.code == 0
    assert f'fact.old is very close: "{OLD}"' in done.stderr and f"`{step}`" in done.stderr
    kb.text(*step.split()[1:])
    assert kb.frontmatter("fact.old")["strauss_status"] == "superseded"


def test_only_live_records_that_the_writer_has_not_named_are_offered(direct):
    direct.put("fact.gone", title=OLD, **replaced_by("fact.live"))
    direct.put("fact.rejected", title=OLD, strauss_status="rejected")
    for slug in ("live", "replaced", "linked"):
        direct.put(f"fact.{slug}", title=OLD)
    given = {
        "slug": "new",
        "title": OLD,
        "why": "Why.",
        "supersedes": ["fact.replaced"],
        "links": [{"target": "fact.linked", "rel": "depends_on"}],
    }

    assert direct.json("write", "fact", stdin=given)["closeIds"] == ["fact.live"]
