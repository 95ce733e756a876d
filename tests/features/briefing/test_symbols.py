import pytest

CODE = {
    "app/users.py": "class Users:\n    def load(self): pass\n\ndef get_user_by_id(): pass\n",
    "web/cache.ts": "export class Cache {\n  load() {}\n}\n",
    "NEWS.md": "# 4.19.2 / 2024-03-25\n# Part 2\n## 2\n",
    "twice.py": "def again(): pass\ndef again(): pass\n",
}


@pytest.fixture(autouse=True)
def code(repo):
    repo.commit(CODE)


@pytest.mark.parametrize(
    ("guess", "anchor"),
    [
        ("getUserById", "app/users.py#get_user_by_id"),
        ("user_get", "app/users.py#get_user_by_id"),
        ("Cahce", "web/cache.ts#Cache"),
        ("cache.load", "web/cache.ts#Cache.load"),
        ("Users::load()", "app/users.py#Users.load"),
        ("4.19.2", "NEWS.md#4.19.2 / 2024-03-25"),
        ("again", "twice.py#again"),
    ],
)
def test_the_nearest_is_an_anchor_that_resolves(direct, guess, anchor):
    assert direct.json("symbols", guess, "--json")[0]["anchor"] == anchor
    direct.text("write", "fact", "--title", "A", "--why", "B.", "--anchor", anchor)
    direct.text("anchor-resolve", "fact.a")


def test_an_edit_is_in_the_next_answer(kb, repo):
    assert kb.text("symbols", "cache") == "web/cache.ts#Cache  class, line 1\n"
    repo.write("web/cache.ts", "\nfunction cached() {}\n")
    assert kb.text("symbols", "cache") == "web/cache.ts#cached  function, line 2\n"


def test_whatever_is_left_out_is_named(direct, repo):
    assert "nearest 1 of 2" in direct.run("symbols", "load", "--limit", "1").stderr
    assert "no definition is near" in direct.run("symbols", "zzz").stderr
    repo.write("big.py", "#" * 2_000_000)
    assert "big.py" in direct.run("symbols", "load").stderr
