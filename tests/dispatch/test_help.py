"""What `--help` and a wrong flag say about a verb."""

import re


def test_help_marks_the_required_flags(direct):
    def marked(verb):
        return dict(re.findall(r"^  (\S+).*?  (Required.*?)\.", direct.text(verb, "--help"), re.M))

    unless = "Required, unless JSON is piped in"
    assert marked("anchor-set") == {"--reason": unless, "--anchor": unless}
    assert marked("verify") == {"--note": "Required"}
    assert marked("edit") == {}


def test_a_flag_near_to_none_is_told_what_the_verb_is_for(direct):
    assert "a new record that supersedes it" in direct.refuses("edit", "fact.a", "--body", "X")
    assert len(direct.refuses("state", "recompute", "--title", "X")) < 250


def test_a_misspelt_flag_is_told_only_the_spelling(direct):
    said = direct.refuses("edit", "fact.a", "--onwer", "X")
    assert "Did you mean --owner?" in said and "supersedes" not in said
