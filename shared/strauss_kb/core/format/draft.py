"""The bytes a record's file is about to hold, proven readable."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from strauss_kb.core.format import document
from strauss_kb.core.format.body import with_blocks, without_lines
from strauss_kb.core.format.record import KEYS, MAX_RECORD_BYTES, Record, is_text, parse_record
from strauss_kb.core.format.shapes import plain
from strauss_kb.core.format.splice import splice
from strauss_kb.core.format.yaml_text import ParseError
from strauss_kb.errors import KbError


class Draft(NamedTuple):
    record: Record
    data: bytes

    @classmethod
    def of(cls, concept_id: str, data: bytes) -> "Draft":
        try:
            return cls(parse_record(concept_id, data), data)
        except ParseError as error:
            too_large = len(data) > MAX_RECORD_BYTES
            message = f"{concept_id} was not written: {error.cause}"
            raise KbError("too-large" if too_large else "invalid-input", message) from None

    def revised(
        self, changes: Mapping[str, object], *, drop: Iterable[str] = (), append: Iterable[str] = ()
    ) -> "Draft":
        """Set keys (None removes one), drop body lines and append body blocks. The rest stays."""
        parts = document.split(self.data)
        try:
            parts = parts._replace(
                head=splice(parts.head, plain(changes), is_text, parts.newline, KEYS)
            )
        except ParseError as error:
            raise KbError("refused", f"{self.record.id}: {error.cause}") from None
        body = with_blocks(without_lines(parts.body, drop), append, parts.newline)
        if body != parts.body:
            parts = parts.with_body(body)
        return Draft.of(self.record.id, parts.encode())
