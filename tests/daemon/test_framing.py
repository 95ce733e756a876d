from hypothesis import given
from hypothesis import strategies as st

from strauss_kbd.framing import BadFrame, Framer

LIMIT = 8


def frames(*chunks):
    framer = Framer(LIMIT)
    return [frame for chunk in chunks for frame in framer.feed(chunk)] + framer.finish()


def test_each_line_is_a_frame_and_blank_lines_are_none():
    assert frames(b"one\n\n \r\ntwo\r\n") == [b"one", b"two\r"]


def test_the_limit_is_inclusive_and_the_next_line_is_read():
    assert frames(b"12345678\n123456789\nok\n") == [b"12345678", BadFrame.TOO_LARGE, b"ok"]


def test_an_endless_line_is_refused_at_once_and_only_once():
    framer = Framer(LIMIT)
    assert framer.feed(b"x" * 9) == [BadFrame.TOO_LARGE]
    assert framer.feed(b"x" * 100) == []
    assert framer.finish() == []


def test_a_line_without_its_newline_is_not_a_message():
    assert frames(b"one\ntwo") == [b"one", BadFrame.UNFINISHED]


@given(st.lists(st.text("ab \n", max_size=12).map(str.encode)))
def test_frames_do_not_depend_on_how_bytes_arrive(chunks):
    whole = b"".join(chunks) + b"\n"
    expected = [
        BadFrame.TOO_LARGE if len(line) > LIMIT else line
        for line in whole.split(b"\n")
        if line.strip() or len(line) > LIMIT
    ]
    assert frames(whole) == expected
    assert frames(*chunks, b"\n") == expected
    assert frames(*(bytes([byte]) for byte in whole)) == expected
