from datetime import date, datetime

import pytest

from simlib.readers.dates import parse_date


@pytest.mark.parametrize(
    "value",
    [
        *("2021-03-04", " 2021/3/4 ", "2021.03.04", "20210304", 20210304, 20210304.0, date(2021, 3, 4)),
        *("2021年3月4日", "２０２１年０３月０４日 星期四", "4-MAR-2021", "4-Mar-21", "March 4th, 2021"),
    ],
)
def test_a_bare_date_stays_a_date(value):
    assert parse_date(value) == "2021-03-04"


@pytest.mark.parametrize(
    "value",
    [
        *("2021-03-04T05:06:07Z", "2021-03-04 13:06:07.5+08:00"),
        *("Thu, 04 Mar 2021 00:06:07 EST", "Wed, 3 Mar 2021 23:06:07 CST", "4 Mar 21 13:06:07 +0800 (CST)"),
        "2021-03-04 13:06:07 GMT+8",
        *(1614834367, 1614834367.5, "1614834367000", 1614834367000000000),
    ],
)
def test_a_time_becomes_utc(value):
    assert parse_date(value) == "2021-03-04T05:06:07+00:00"


@pytest.mark.parametrize(
    "value",
    [
        *("2021-03-04 05:06:07", "20210304050607", "2021年3月4日 上午5时6分7秒", " 4-MAR-2021 05:06:07.79"),
        *(datetime(2021, 3, 4, 5, 6, 7), "2021-03-04T05:06:07-00:00", "Thu, 04 Mar 2021 05:06:07 -0000"),
    ],
)
def test_a_time_without_a_zone_says_so(value):
    assert parse_date(value) == "2021-03-04T05:06:07-00:00"


@pytest.mark.parametrize(
    "value",
    ["2021", 44259, "2021-03", "March 4", "2021年3月", "10:30", "Monday", "soon", "", "2021-02-30", True, 10**400],
)
def test_missing_parts_are_never_filled_in(value):
    with pytest.raises(ValueError, match="like 2021-03-04"):
        parse_date(value)


def test_day_and_month_are_never_guessed():
    with pytest.raises(ValueError, match="--date-order"):
        parse_date("01/02/2024")
    assert parse_date("01/02/2024", "dmy") == "2024-02-01"
    assert parse_date("1.2.24 10:30", "mdy") == "2024-01-02T10:30:00-00:00"
    assert parse_date("25/12/2024") == parse_date("12/25/2024") == "2024-12-25"
    assert parse_date("2024/01/02", "dmy") == "2024-01-02"


def test_a_date_that_contradicts_the_order_is_refused():
    with pytest.raises(ValueError, match="does not fit"):
        parse_date("12/25/2024", "dmy")


def test_a_zone_name_with_several_meanings_is_refused():
    with pytest.raises(ValueError, match="time zone CST"):
        parse_date("2021-03-04 13:06 CST")
