"""Records typed in many YAML layouts, and what an edit must leave of them."""

import re
from typing import NamedTuple

from hypothesis import strategies as st

# In a layout, ¶ is a place where a comment may stand.
LINK_A, LINK_B = "target: fact.a, rel: informs", "target: fact.b, rel: blocks"
LAYOUTS = {
    "title": ["title: Café 🔑¶", "'title': \"a # b\"¶", "title: Wrapped\n  title¶", "title: 1.10"],
    "description": [
        "description: |¶\n  One\n  # text\n\n  Two  ",
        "description: >-\n    Folded 🔑\n    text\n",
        "description:¶",
    ],
    "ticket": ["ticket: 0123¶", "ticket: {at: 12:30, v: 1.10}¶", "ticket:\n- 1.10¶\n- - 0x1F"],
    "tags": [
        "tags:¶",
        "tags: []¶",
        "tags: a¶",
        "tags: [a]¶",
        "tags: [ a, '🔑', b, ]¶",
        "tags: [¶\n  a,¶\n  0123,¶\n  b¶\n]¶",
        "tags: [a,¶\n       b]¶",
        "tags:¶\n  - a¶\n  ¶",
        "tags:¶\n- a¶\n¶\n- 1.10¶\n-\n- b¶",
        "tags: &unused¶\n    - >-¶\n      a\n    - b",
    ],
    "verified": [
        "verified:¶",
        "verified: []¶",
        "verified: {by: me, at: 2026-01-01, build: 0123}¶",
        "verified:¶\n  by: me¶\n  ¶\n  at: 2026-01-01T12:30:00Z¶\n  build: 0123",
        "verified:\n by: me¶\n at: 12:30\n build: 0123\n note: |\n  Seen",
        "verified:¶\n- by: me¶\n  at: 2026-01-01\n  build: 0123\n  note: |\n    Seen\n",
        "verified: [{by: me, at: now, build: 0123}]¶",
    ],
    "strauss_links": [
        "strauss_links:¶",
        f"strauss_links: {{{LINK_A}}}¶",
        "strauss_links:¶\n  target: fact.a¶\n  rel: informs¶",
        "strauss_links:¶\n  - target: fact.a¶\n    ¶\n    rel: informs¶",
        f"strauss_links:\n-¶\n  target: fact.a\n  rel: informs\n¶\n- {{{LINK_B}}}¶",
        f"strauss_links: [{{{LINK_A}}}, {{{LINK_B}}}]¶",
        f"strauss_links: [\n  {{target: fact.a,¶\n   rel: informs}},¶\n  {{{LINK_B}}},¶\n]",
    ],
    "strauss_status": ["strauss_status: Open¶", "strauss_status:¶\n  'draft'¶", "strauss_status:¶"],
    "strauss_supersedes": ["strauss_supersedes: fact.z¶", "strauss_supersedes:¶\n- fact.z¶"],
    "strauss_owner": ["strauss_owner: 007¶", "strauss_owner: >-¶\n  Team\n  One", "strauss_owner:"],
    "stale_after": ["stale_after: 2099-01-01¶", "stale_after : ~¶"],
}
BODIES = ["", "Text.\n", "No final newline", "\n# Two spaces end this  \n", "Text.\n\n\n"]
COMMENT = re.compile(r"# note \d+ 🔑")


class Typed(NamedTuple):
    text: str
    newline: str
    blocks: dict[str, str]
    body: str

    def assert_kept(self, after, changed):
        """Outside the `changed` keys every line is as it was; within them, every comment.

        Blank lines that end the body may close up to one, before text that is appended.
        """
        assert after.startswith(self.text[: self.text.index("---") + 3])
        assert set(re.findall(r"\r?\n|\r", after)) == {self.newline}
        assert sorted(COMMENT.findall(after)) == sorted(COMMENT.findall(self.text))
        assert after.count("build: 0123") == self.text.count("build: 0123")
        rest = after.replace("\r\n", "\n")
        for block in (text for key, text in self.blocks.items() if key not in changed):
            _, found, rest = rest.partition("\n" + block.rstrip("\n"))
            assert found and rest.startswith("\n"), block
        assert rest.partition("\n---")[2].partition("\n")[2].startswith(self.body.rstrip("\n"))


@st.composite
def typed_records(draw, type="open-question"):
    comments = (f"# note {number} 🔑" for number in range(1000))

    def comment(place):
        alone = place.string[: place.start()].rpartition("\n")[2].strip() == ""
        return ("" if alone else "  ") + next(comments) if draw(st.booleans()) else ""

    choices = {"type": [f"type: {type}¶"]} | LAYOUTS
    blocks = {
        key: re.sub("¶", comment, draw(st.sampled_from(choices[key])))
        for key in draw(st.permutations(list(choices)))
        if key == "type" or draw(st.integers(0, 4)) < 4
    }
    opening = draw(st.sampled_from(["---", "\ufeff---", "\n---  "]))
    gaps = st.sampled_from(["\n", "\n\n", "\n¶\n"])
    head = "".join(block + re.sub("¶", comment, draw(gaps)) for block in blocks.values())
    body, newline = draw(st.sampled_from(BODIES)), draw(st.sampled_from(["\n", "\r\n"]))
    closing = "---\n" if body else draw(st.sampled_from(["---", "--- \n"]))
    text = f"{opening}\n{head}{closing}{body}".replace("\n", newline)
    return Typed(text, newline, blocks, body)
