"""A deadline, by a clock that the test moves."""

from types import SimpleNamespace

from strauss_kb.core.drift import pace


def test_time_that_is_reserved_brings_only_a_daemons_deadline_forward(monkeypatch):
    clock = SimpleNamespace(monotonic=lambda: now)
    monkeypatch.setattr(pace, "time", clock)
    now, hook, alone, verb = (
        0,
        pace.Pace(in_a_daemon=True),
        pace.Pace(),
        pace.Pace(in_a_daemon=True),
    )
    hook.allow(10)
    alone.allow(10)
    with hook.reserving_as_long(), alone.reserving_as_long(), verb.reserving_as_long():
        now = 4
    assert not hook.must_hurry
    now = 6
    assert hook.must_hurry
    assert not alone.must_hurry
    assert not verb.must_hurry
