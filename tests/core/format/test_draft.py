import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from strauss_kb.core.format.draft import Draft
from strauss_kb.errors import KbError
from support.layouts import typed_records

TEXT = st.text(min_size=1).filter(lambda text: "#" not in text)
LINK = {"target": "fact.new", "rel": "informs"}
STAMP = {"by": "me", "at": "2026-01-01"}
SCALARS = {
    "title": st.none() | TEXT,
    "description": st.none() | TEXT,
    "strauss_owner": st.none() | TEXT,
    "strauss_status": st.just("resolved"),
    "strauss_answered": st.just(STAMP),
}
ITEMS = {"tags": TEXT, "strauss_links": st.just(LINK), "strauss_supersedes": st.just("fact.y")}


def revised(head, **changes):
    draft = Draft.of("fact.a", f"---\ntype: fact\n{head}---\n".encode()).revised(changes)
    return draft.data.decode().removeprefix("---\ntype: fact\n").removesuffix("---\n")


@settings(max_examples=300)
@given(typed_records(), st.data())
def test_only_the_meant_keys_change(typed, data):
    draft = Draft.of("open-question.a", typed.text.encode())
    fields = draft.record.fields
    changes = data.draw(st.fixed_dictionaries({}, optional=SCALARS))
    for key in data.draw(st.lists(st.sampled_from(list(ITEMS)), unique=True)):
        kept = [item for item in fields.get(key, ()) if data.draw(st.booleans())]
        changes[key] = kept + data.draw(st.lists(ITEMS[key], max_size=2)) or None
    if data.draw(st.booleans()):
        changes["verified"] = [*fields.get("verified", ()), STAMP]

    after = draft.revised(changes)

    assert after.record.fields == {k: v for k, v in (fields | changes).items() if v is not None}
    assert after.record.body == draft.record.body
    typed.assert_kept(after.data.decode(), changes)


@pytest.mark.parametrize(
    ("before", "tags", "after"),
    [
        ("tags: [ a, 1.10, b ]  # c\n", ["1.10", "x"], "tags: [ 1.10, x ]  # c\n"),
        ("tags: [\n  a,  # c\n  b,  # d\n]\n", ["b"], "tags: [\n  # c\n  b,  # d\n]\n"),
        ("tags:\n- 0123\n# c\nx: 1\n", ["0123", "no"], "tags:\n- 0123\n- 'no'\n# c\nx: 1\n"),
        ("tags: a  # c\n", ["a", "b"], "tags:  # c\n  - a\n  - b\n"),
        ("tags:  # c\n  - a  # d\nx: 1\n", None, "# c\n# d\nx: 1\n"),
        ("x: |\n  Text\ntags:\n  - a\n  # c\n", None, "x: |\n  Text\n# c\n"),
        ("x:\n  - a\n  # c\n# d\n", ["a"], "x:\n  - a\n  # c\ntags:\n  - a\n# d\n"),
        ("x: |+\n  Text\n\n", ["a"], "x: |+\n  Text\n\ntags:\n  - a\n"),
    ],
)
def test_a_list_keeps_its_layout(before, tags, after):
    assert revised(before, tags=tags) == after


def test_a_comment_stays_with_its_link():
    before = "strauss_links:\n- {target: a, rel: x}\n- {target: b, rel: x}  # about b\n"
    assert revised(before, strauss_links=[{"target": "b", "rel": "x"}, LINK]) == (
        "strauss_links:\n- {target: b, rel: x}  # about b\n- target: fact.new\n  rel: informs\n"
    )


def test_frontmatter_in_braces_is_edited_in_place():
    draft = Draft.of("fact.a", b'---\n{\n  "type": "fact",  # c\n  "tags": ["a"]\n}\n---\n')
    assert draft.revised({"tags": None, "title": "A"}).data == (
        b'---\n{\n  "type": "fact",  # c\n  title: A\n}\n---\n'
    )


def test_a_change_that_would_reach_an_alias_is_refused():
    with pytest.raises(KbError, match="aliases"):
        revised("tags: &both [a]\nalso: *both\n", tags=["a", "b"])
