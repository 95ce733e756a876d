"""What a write did, in a line."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rich.text import Text

from strauss_kb.core.format.text import counted, flatten
from strauss_kb.core.verb.terminal import (
    View,
    done,
    indented,
    line,
    name,
    quiet,
    status_badge,
    unbroken,
)
from strauss_kb.core.verb.terminal import results

if TYPE_CHECKING:
    from strauss_kb.features.exchange.capture import CaptureResult
    from strauss_kb.features.writing.edit import Edited
    from strauss_kb.features.writing.forget import Forgotten
    from strauss_kb.features.writing.init import Initialised
    from strauss_kb.features.writing.lifecycle import Answered
    from strauss_kb.features.writing.lifecycle import StatusSet
    from strauss_kb.features.writing.lifecycle import Superseded
    from strauss_kb.features.writing.lifecycle import Verified
    from strauss_kb.features.writing.remember import Remembered
    from strauss_kb.features.writing.validate_source import SourceValidated
    from strauss_kb.features.writing.write import Claimed
    from strauss_kb.features.writing.write import Written
























