import datetime as dt
import math
import random

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from regpipe.data.entries.dates import parse_dates, years_between
from regpipe.data.readers.frames import frame_table
from regpipe.errors import StudyError

EPOCH = dt.datetime(1970, 1, 1)


def days(*parts):
    return (dt.datetime(*parts) - EPOCH) / dt.timedelta(days=1)


def parsed(*texts, order=None):
    return parse_dates(pa.array(texts, pa.string()), order, "born").tolist()


def close_to(expected):
    return pytest.approx(expected, abs=1e-9, rel=0, nan_ok=True)


@pytest.mark.parametrize(
    ("form", "order"),
    [
        ("%Y-%m-%d", None),
        ("%Y-%m-%d %H:%M:%S", None),
        ("%Y-%m-%dT%H:%M:%S.%fZ", None),
        ("%Y/%m/%d %I:%M:%S %p", None),
        ("%Y%m%d", None),
        ("%d.%m.%Y, %H:%M", None),
        ("%d/%m/%Y %H:%M:%S", "dmy"),
        ("%m/%d/%Y %I:%M %p", None),
        ("%m-%d-%Y", "mdy"),
        ("%d-%b-%Y %H:%M:%S", None),
        ("%d%b%Y:%H:%M:%S", None),
        ("%A, %B %d, %Y", None),
        ("%Y年%m月%d日 %H时%M分%S秒", None),
    ],
)
def test_dates_are_read_as_python_reads_them(form, order):
    draw = random.Random(1)
    texts = [(EPOCH + dt.timedelta(days=draw.uniform(-25_000, 25_000))).strftime(form) for _ in range(200)]
    expected = [(dt.datetime.strptime(text, form) - EPOCH) / dt.timedelta(days=1) for text in texts]
    assert parsed(*texts, order=order) == close_to(expected)
    with_junk = parsed(*texts, "2024-02-30", None, order=order)
    assert with_junk == close_to([*expected, math.nan, math.nan])


@pytest.mark.parametrize(
    ("text", "moment"),
    [
        ("2024-03-04T14:05:09+01:00", (13, 5, 9)),
        ("2024-03-04 14:05:09 -0330", (17, 35, 9)),
        ("2024/03/04 2:05:09\u202fPM GMT+1", (13, 5, 9)),
        ("2024/03/04 12:05:09 a. m. EST", (0, 5, 9)),
        ("2024/3/4 下午2:05:09", (14, 5, 9)),
        ("2024. 3. 4. 오후 2:05:09", (14, 5, 9)),
        ("２０２４年３月４日", ()),
        (" 04MAR2024 ", ()),
        ("4th  March 2024", ()),
    ],
)
def test_offsets_and_other_spellings(text, moment):
    assert parsed(text) == close_to([days(2024, 3, 4, *moment)])


def test_what_is_no_date_is_missing():
    texts = ["n/a", "", "2023-02-29", "0000-01-01", "99/99/99", "45355", "14:05", "2024-03-04 25:00", "4 Mars 2024"]
    assert np.isnan(parsed(*texts, "2024-03-04 or so", "2024-03-04 13:00 AM", "31/31/2024")).all()
    assert np.isnan(parsed("13/4/2024", order="mdy")).all()
    assert np.isnan(parsed(None)).all()
    assert parsed() == []


def test_an_order_is_needed_only_where_it_matters():
    assert parsed("3/3/2024", "2024-01-02") == [days(2024, 3, 3), days(2024, 1, 2)]
    with pytest.raises(StudyError, match=r'"born", "3/4/2024" could.*dates: dmy.*dates: mdy'):
        parsed("3/3/2024", "3/4/2024", "31/2/2024")
    with pytest.raises(StudyError, match='day first in "13/4/2024", but the month first in "4/13/2024"'):
        parsed("13/4/2024", "4/13/2024")


@pytest.mark.parametrize("text", ["3/4/24", "04-Mar-24", "4/13/24 14:05"])
def test_a_year_of_two_digits_is_refused(text):
    with pytest.raises(StudyError, match="four digits"):
        parsed(text, order="dmy")


def test_the_dates_of_a_dataframe_are_read():
    moments = pd.to_datetime(["2024-03-04 14:05:09.123456789", None])
    frame = pd.DataFrame({"plain": moments, "zoned": moments.tz_localize("UTC").tz_convert("Asia/Kolkata")})
    for column in frame_table(frame).columns:
        assert parse_dates(column.texts, None, "at") == close_to([days(2024, 3, 4, 14, 5, 9, 123456), math.nan])


def test_whole_years_are_a_persons_age():
    births = [dt.date(1964, 2, 27) + dt.timedelta(days=later) for later in (0, 1, 2, 3, 308, 309, 367, 368)]
    dates = [dt.date(2023, 1, 1) + dt.timedelta(days=later) for later in range(731)]
    ends = np.array([days(*date.timetuple()[:3]) for date in dates])
    for born in births:
        ages = [date.year - born.year - ((date.month, date.day) < (born.month, born.day)) for date in dates]
        start = np.full(len(ends), days(*born.timetuple()[:3]))
        assert np.floor(years_between(start, ends)).tolist() == ages
        assert np.floor(years_between(start, ends + 0.999)).tolist() == ages


def test_part_of_a_year_is_its_share_of_the_days_between_anniversaries():
    start = np.array([days(2000, 6, 1), days(2024, 1, 1), math.nan])
    end = np.array([days(2024, 1, 1), days(2000, 6, 1), 0])
    assert years_between(start, end) == close_to([23 + 214 / 366, -23 - 214 / 366, math.nan])
    just_before = years_between(np.array([days(2000, 6, 15)]), np.array([days(2024, 6, 1)]))
    assert just_before == close_to([23 + 352 / 366])
