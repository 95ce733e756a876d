"""The installed command in the C locale, in paths with spaces and accents."""

from contextlib import nullcontext

import pytest

from support import CliKb, Daemon, Repo

LOCALES = {
    "C": {"LC_ALL": "C"},
    "ASCII": {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"},
}


@pytest.mark.parametrize("route", ["direct", "daemon"])
@pytest.mark.parametrize("locale", LOCALES.values(), ids=LOCALES)
def test_accents_survive_the_c_locale(env, tmp_path, locale, route):
    home = tmp_path / "chez Zoé"
    home.mkdir()
    root = Repo(home / "mon dépôt").path
    env = env | locale | {"HOME": str(home), "XDG_CACHE_HOME": str(home / "caché")}
    with Daemon(env) if route == "daemon" else nullcontext() as daemon:
        kb = CliKb(root, env, daemon)
        kb.write("fact", "a", title="Café 🔑")
        other = ("--bundle", "autre basé")
        kb.text("write", "fact", "--slug", "b", "--title", "Thé", "--why", "Été", *other)
        kb.text("verify", "fact.a", "--note", "Vérifié", actor="human:zoé")
        kb.put_text("fact.é.md", "")

        assert kb.ids("query", "café") == ["fact.a"]
        assert "Thé" in kb.text("catalog", *other)
        assert [problem["file"] for problem in kb.json("validate", code=1)] == ["fact.é.md"]
        assert f"{root}/où" in kb.fails("validate", "--bundle", "où")

    assert "title: Thé" in (root / "autre basé/fact.b.md").read_text()
    assert kb.frontmatter("fact.a")["verified"][0]["note"] == "Vérifié"
    assert kb.log()[-1]["by"] == "human:zoé"
