import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from strauss_kb.core.format.yaml_text import dump, load

LOOKALIKES = [
    "no",
    "Yes",
    "y",
    "ON",
    "null",
    "~",
    "true",
    "08",
    "010",
    "0o10",
    "0x1F",
    "1e3",
    "1234e56",
    "1_000",
    "1:30",
    "1.10",
    ".5",
    "+1",
    ".inf",
    "=",
    "<<",
    "2026-03-01",
    "2026-13-45",
    "2026-03-01T10:00:00Z",
    "---",
    "...",
    "0b11",
]


@given(st.text() | st.sampled_from(LOOKALIKES) | st.text("0123456789eExo.:_+-"))
def test_text_is_written_so_that_both_yaml_versions_read_it_back(text):
    for flow in (False, True):
        written = dump({"key": [text]}, flow=flow)
        assert load(written) == yaml.safe_load(written) == {"key": [text]}


@pytest.mark.parametrize(
    ("written", "value"),
    [
        ("no", "no"),
        ("1:30", "1:30"),
        ("010", 10),
        ("0o10", 8),
        ("1e3", 1000.0),
        ("2026-13-45", "2026-13-45"),
        ("True", True),
        ("~", None),
        ("!!str 5", "5"),
        ("9" * 5000, "9" * 5000),
    ],
    ids=lambda value: str(value)[:12],
)
def test_scalars_follow_the_core_schema(written, value):
    assert load(f"key: {written}") == {"key": value}


def test_a_modest_alias_is_read():
    assert load("a: &x [1]\nb: *x") == {"a": [1], "b": [1]}


@pytest.mark.parametrize("text", ["Fixed by 👨\u200d🔧", "10\xa0ms", "Café", "池"])
def test_text_is_written_as_typed_so_that_grep_finds_it(text):
    assert dump({"title": text}) == f"title: {text}"
