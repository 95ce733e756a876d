"""Today's product offers all that each release did. It may offer more, and may demand no more."""

import re

import pytest

import strauss_kb
from compat import surface
from compat.doors import recorded
from compat.surface import lost

SURFACES, WORKSPACES = recorded("surface"), recorded("workspace")
every_release = pytest.mark.parametrize("version", SURFACES)


@every_release
def test_verbs_keep_their_arguments(user, version):
    then, now = SURFACES[version]["verbs"], {}
    for name in then:
        if (done := user.run(*name.split(), "--help")).code == 0:
            words = re.findall(r"[\w-]+", done.stdout)
            now[name] = {"arguments": surface.verb(done.stdout), "choices": words}
    assert lost(then, now) == []


@pytest.mark.parametrize(
    ("version", "name"),
    [(version, name) for version in SURFACES for name in SURFACES[version]["scripts"]],
)
def test_commands_keep_their_exit_codes_and_fields(user, version, name):
    user.restore(WORKSPACES[version]).repo.commit()
    losses = []
    for step in SURFACES[version]["scripts"][name]:
        losses += lost(step["ended"], surface.play(user, step), " ".join(step["argv"]))
    assert losses == []


@every_release
def test_mcp_keeps_its_tools(user, version):
    then = SURFACES[version]["mcp"]
    assert lost(then, surface.mcp_servers(user.restore(WORKSPACES[version]), then)) == []


@every_release
def test_the_socket_keeps_its_methods(user, version):
    user.restore(WORKSPACES[version])
    now = {"methods": surface.rpc_methods(user.daemon), "replies": surface.rpc_replies(user)}
    assert lost(SURFACES[version]["rpc"], now) == []


@every_release
def test_the_library_keeps_its_names(version):
    assert lost(SURFACES[version]["library"], surface.library()) == []


@every_release
def test_the_library_answers_in_its_exported_types(user, version, monkeypatch):
    monkeypatch.chdir(user.restore(WORKSPACES[version]).root)
    base = strauss_kb.open_base(actor="agent:importer")
    draft = base.compose("fact", {"slug": "ttl", "title": "An hour", "why": "Clients refresh."})
    hunks = [{"filePath": "src/pay.py", "hunks": [{"startLine": 5, "endLine": 6}]}]
    [matched] = strauss_kb.match_to_diff(hunks, include_non_current=True)
    answers = {
        "KnowledgeBase": base,
        "Draft": draft,
        "Written": base.write(draft),
        "Hit": base.query("whole cents")[0],
        "Shown": base.show("decision.cents"),
        "RecordWarning": base.show("decision.one-cache").warnings[0],
        "Loaded": base.load(),
        "Step": base.trace("decision.regional")[0],
        "ImpactSet": base.impact("fact.python"),
        "Backlink": base.backlinks("decision.cents")[0],
        "MatchedHunk": matched,
        "MatchedRecord": matched.records[0],
    }
    for name, answer in answers.items():
        assert isinstance(answer, getattr(strauss_kb, name)), name
    assert "Prices are whole cents" in base.pack("decision.cents")
    assert (base.path, base.notices) == (user.base, [])
    with pytest.raises(strauss_kb.KbError) as refusal:
        base.show("fact.nothing")
    assert refusal.value.code == "not-found" and refusal.value.message


@pytest.mark.parametrize(
    ("then", "now", "breaks"),
    [
        ({"flags": ["--a"]}, {"flags": ["--a", "--b"], "more": 1}, False),
        ({"flags": ["--a"]}, {"flags": ["--b"]}, True),
        ({"a": {"b": 1}}, {"a": {}}, True),
        ({"exit": 0}, {"exit": 1}, True),
        ({"order": ["a"]}, {"order": ["a", "b"]}, False),
        ({"order": ["a"]}, {"order": ["b", "a"]}, True),
        ({"values": ["a"]}, {}, False),
        ({"values": ["a", "b"]}, {"values": ["a"]}, True),
        ({"needs": ["a"]}, {"needs": []}, False),
        ({"needs": []}, {"needs": ["a"]}, True),
        ({"takes": {"a": {}}, "needs": []}, {"takes": {"a": {}}, "needs": ["a.b"]}, True),
        ({"takes": {"a": {}}, "needs": []}, {"takes": {"a": {}}, "needs": ["new.b"]}, False),
    ],
)
def test_what_counts_as_a_loss(then, now, breaks):
    assert bool(lost(then, now)) == breaks
