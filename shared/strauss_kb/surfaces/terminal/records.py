"""Views of records: standing first, then warnings, then text."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from rich.text import Text

from strauss_kb.core.format.text import counted, flatten, headline
from strauss_kb.core.verb.terminal import (
    View,
    alerts,
    badge,
    columns,
    identity,
    indented,
    line,
    name,
    prose,
    quiet,
    status_badge,
    title,
)

if TYPE_CHECKING:
    from strauss_kb.features.search.query import Hit
    from strauss_kb.features.reading.records import Listed
    from strauss_kb.features.reading.records import Loaded
    from strauss_kb.features.reading.records import LoadedRecord
    from strauss_kb.features.reading.records import Shown
    from strauss_kb.features.reading.walks import Backlinks
    from strauss_kb.features.reading.walks import Impacted
    from strauss_kb.features.reading.walks import ImpactSet
    from strauss_kb.features.reading.walks import Step





















