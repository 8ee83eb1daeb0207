import pytest

from simlib.extract.records.dates import DateContext, day_comes_first, has_date, match_date, to_iso
from tests.extract.records.threads import NOW


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Wed May 08, 2019 5:33 pm", "2019-05-08T17:33:00-00:00"),
        ("5. Januar 2019 um 03:32", "2019-01-05T03:32:00-00:00"),
        ("3 août 2021 à 14:05", "2021-08-03T14:05:00-00:00"),
        ("12 de marzo de 2020", "2020-03-12"),
        ("7 мая 2023", "2023-05-07"),
        ("13 juli 2013", "2013-07-13"),
        ("05.01.12 11:27", "2012-01-05T11:27:00-00:00"),
        ("2023年10月2日", "2023-10-02"),
        ("Jul 3 '09 at 0:57", "2009-07-03T00:57:00-00:00"),
        ("March 30", "2024-03-30"),
        ("12月3日", "2023-12-03"),
        ("3 天前", "2024-05-17"),
        ("半小时前", "2024-05-20T11:30:00+00:00"),
        ("两个月前", "2024-03-21"),
        ("昨天 18:22", "2024-05-19T18:22:00-00:00"),
        ("yesterday", "2024-05-19"),
        ("Friday at 9:15 PM", "2024-05-17T21:15:00-00:00"),
        ("an hour ago", "2024-05-20T11:00:00+00:00"),
        ("1 week 2 days ago", "2024-05-11"),
        ("vor 2 Tagen", "2024-05-18"),
        ("il y a 3 semaines", "2024-04-29"),
        ("5h", "2024-05-20T07:00:00+00:00"),
        ("05/08/2019", None),
        ("September 2019", None),
        ("February 30, 2019", None),
    ],
)
def test_a_date_is_kept_as_written_and_read_if_its_day_is_clear(text, expected):
    written = match_date(text)
    assert (written.text, to_iso(written, DateContext(NOW))) == (text, expected)


def test_a_page_s_other_dates_or_its_language_settle_the_order_of_day_and_month():
    unclear = match_date("05/08/2019")
    orders = [day_comes_first([unclear, match_date("05/28/2019")], "fr"), day_comes_first([unclear], "fr")]
    assert [to_iso(unclear, DateContext(NOW, is_day_first=order)) for order in orders] == ["2019-05-08", "2019-08-05"]


@pytest.mark.parametrize("text", ["Version 1.2.10", "Posts: 2019", "hier", "12 replies", "我昨天去了，还不错。", "4/5"])
def test_other_numbers_and_words_are_no_dates(text):
    assert not has_date(text)
