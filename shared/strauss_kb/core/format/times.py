"""Timestamps and dates as records spell them."""

import re
from datetime import UTC, datetime

from strauss_kb.errors import KbError


def timestamp(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def parse_moment(text: str | None) -> datetime | None:
    """A date is its first instant in UTC. None if the text is not ISO 8601."""
    try:
        moment = datetime.fromisoformat(text or "")
    except ValueError:
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def in_time_order(text: str | None) -> datetime:
    """A key to sort by, whatever the offset. What is no time comes first."""
    return parse_moment(text) or datetime.min.replace(tzinfo=UTC)


def check_date(text: str, name: str) -> None:
    if not (re.fullmatch(r"\d{4}-\d\d-\d\d", text) and parse_moment(text)):
        raise KbError("invalid-input", f"{name}: {text!r} is not a real date; write YYYY-MM-DD")
