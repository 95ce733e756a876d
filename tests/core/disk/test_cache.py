import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from strauss_kb.core.disk import cache as module
from strauss_kb.core.disk.cache import Cache


@pytest.fixture
def cache(tmp_path):
    return Cache({}, tmp_path)


def test_a_value_comes_back_and_is_private(cache, tmp_path):
    assert cache.load("kind", "../key", list[int]) is None
    cache.save("kind", "../key", [1, 2])
    assert cache.load("kind", "../key", list[int]) == [1, 2]
    assert cache.load("kind", "../key", str) is None
    path = cache.path("kind", "../key")
    assert path.parent == tmp_path / ".cache/strauss-kb/kind"
    modes = [each.stat().st_mode & 0o777 for each in (path, path.parent, cache.folder)]
    assert modes == [0o600, 0o700, 0o700]


def test_only_an_absolute_cache_home_counts(tmp_path):
    assert Cache({"XDG_CACHE_HOME": f"{tmp_path}/x"}, tmp_path).folder == tmp_path / "x/strauss-kb"
    assert Cache({"XDG_CACHE_HOME": "x"}, tmp_path).folder == tmp_path / ".cache/strauss-kb"


@pytest.mark.parametrize("damage", [lambda _: b"", lambda b: b[:-1], lambda b: b[:-1] + b"x"])
def test_damage_reads_as_missing(cache, damage):
    cache.save("kind", "key", "value")
    path = cache.path("kind", "key")
    path.write_bytes(damage(path.read_bytes()))
    assert cache.load("kind", "key", str) is None


def test_other_code_reads_nothing(cache, monkeypatch):
    cache.save("kind", "key", "value")
    monkeypatch.setattr(module, "_installed_code", lambda: 1)
    assert cache.load("kind", "key", str) is None


def test_a_cache_that_cannot_be_written_is_silent(cache, tmp_path):
    (tmp_path / ".cache").write_text("not a folder")
    cache.save("kind", "key", "value")
    assert cache.load("kind", "key", str) is None


def test_the_oldest_go_first(cache, monkeypatch):
    monkeypatch.setattr(module, "MAX_CACHE_BYTES", 2500)
    for age, key in enumerate("abc"):
        cache.save(key, key, key * 1000)
        os.utime(cache.path(key, key), (age, age))
    assert [key for key in "abc" if cache.load(key, key, str)] == ["b", "c"]


def test_racing_writers_leave_one_whole_value(cache):
    def save_and_load(letter):
        cache.save("kind", "key", letter * 50_000)
        return cache.load("kind", "key", str)

    with ThreadPoolExecutor(4) as pool:
        assert all(len(set(value)) == 1 for value in pool.map(save_and_load, "abcd" * 10))
    assert len(os.listdir(cache.folder / "kind")) == 1


def test_code_is_known_by_its_content_and_not_its_times(tmp_path, monkeypatch):
    file = tmp_path / "site/a_build/core/disk/cache.py"
    file.parent.mkdir(parents=True)
    monkeypatch.syspath_prepend(tmp_path / "site")
    monkeypatch.setattr(module, "ENGINE_PACKAGES", ["a_build"])

    def installed(text):
        file.unlink(missing_ok=True)
        file.write_text(text)
        os.link(file, tmp_path / os.urandom(4).hex())
        return module._installed_code.__wrapped__()

    assert installed("a = 1") == installed("a = 1") != installed("a = 2")
