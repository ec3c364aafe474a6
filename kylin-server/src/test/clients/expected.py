"""The first row of the table EVERYTHING in the project types, as Python's drivers should give it."""

from datetime import date, datetime
from decimal import Decimal

ROW = {
    "d": date(2024, 3, 10),
    "ts": datetime(2024, 3, 10, 2, 30),
    "b": True,
    "si": 32767,
    "i": -(2**31),
    "l": 2**63 - 1,
    "db": 1e-300,
    "dc": Decimal("1.50"),
    "wide": Decimal("1234567890123456789012345678.0123456789"),
    "s": 'it\'s "é" 東京 😀',
}
SELECT = f"select {', '.join(ROW)} from everything"


def same(actual, expected):
    """Also of types, and of a decimal's scale."""
    assert repr(actual) == repr(expected), f"{actual!r} is not {expected!r}"
