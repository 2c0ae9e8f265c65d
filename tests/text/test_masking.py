import time

import pytest

from ensemble.text.masking import mask
from ensemble.text.screen import is_unsafe


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("Write to a.b+shop@mail.example.co.uk.", "Write to [EMAIL]."),
        ("It's 'josé.o'neil@example.com', OK?", "It's '[EMAIL]', OK?"),
        ("メールはｔａｒｏ＠ｅｘａｍｐｌｅ．ｊｐです！", "メールは[EMAIL]です！"),
        ("09012345678@example.ne.jp", "[EMAIL]"),
        ("Call (801) 555-0123 or 555 0123.", "Call [PHONE] or [PHONE]."),
        ("Ring me (801.555.0123)", "Ring me ([PHONE])"),
        ("1-800-555-0100", "[PHONE]"),
        ("+44 (0)20 7946 0958", "[PHONE]"),
        ("06 12 34 56 78 or 06.12.34.56.78", "[PHONE] or [PHONE]"),
        ("電話は０９０ー１２３４ー５６７８です", "電話は[PHONE]です"),
        ("03(1234)5678か0120-123-456か09012345678", "[PHONE]か[PHONE]か[PHONE]"),
        ("03-2001-2002", "[PHONE]"),
        ("2024-05-01 801-555-0123 10:30", "2024-05-01 [PHONE] 10:30"),
        ("4111 1111 1111 1111, 3782-822463-10005", "[CARD], [CARD]"),
        ("カードは４１１１　１１１１　１１１１　１１１１。", "カードは[CARD]。"),
        ("4111111111111111", "[CARD]"),
        ("Account 48213977, $25", "Account [NUMBER], $25"),
    ],
)
def test_a_detail_is_masked_whole_and_never_said(text, masked):
    assert mask(text) == masked
    assert is_unsafe(text)
    assert is_unsafe(masked)


@pytest.mark.parametrize(
    "text",
    [
        "From 1939-1945, in 1999 2000 2001 2002 and the 2018-19 season.",
        "Due 2024-05-01 10:30:15, 01/05/2024 09:00-17:30, 1.5.2024 or March 3 2021.",
        "２０２４年５月１日の１０：３０、２０２４／５／１－２０２４／５／３",
        "It costs $1234567, 1,234,567.89 or 1 250 000, so 500-1000 each.",
        "１２８００００円か、1980-2980円です",
        "She won 21-19 21-17, 6-4, 6-3 and 110-102.",
        "Pi is 3.14159265, and we open 10.30-11.30.",
        "Meet me @ 5, ﾗｰﾒﾝとコーヒーで！",
    ],
)
def test_years_dates_times_prices_and_scores_stay(text):
    assert mask(text) == text


@pytest.mark.parametrize("unit", ["1", "1 ", "a.1", "a@", "1-", "(1", "$1", "1999 ", "a@b-"])
def test_a_long_text_takes_linear_time(unit):
    start = time.process_time()
    mask(unit * 30_000)
    assert time.process_time() - start < 2
