import weakref

from strauss_kb.core.format.fingerprints import stamps_of
from strauss_kb.core.format.record import parse_record


def test_a_records_stamps_are_read_once_and_do_not_keep_it_alive():
    anchors = f"[{{file: a.py, hash: 'sha256:{'0' * 64}'}}, {{file: b.py}}]"
    text = f"---\ntype: fact\ntitle: T\nstrauss_anchors: {anchors}\n---\n"
    record = parse_record("fact.a", text.encode())
    assert [each.anchor.file for each in stamps_of(record)] == ["a.py"]
    assert stamps_of(record) is stamps_of(record)
    reference = weakref.ref(record)
    del record
    assert reference() is None
