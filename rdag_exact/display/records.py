"""Results as plain data for JSON. Exact numbers are text, which JSON cannot round."""

from typing import Any

from .numbers import whole_text
from .parts import Formula, Report, Table, WithDecimal


def plain(value: Any) -> Any:
    """Return a value as JSON can hold it, with all its digits."""
    value = value.value if isinstance(value, WithDecimal) else value
    if value is None or isinstance(value, bool | str) or (isinstance(value, int) and abs(value) <= 2**53):
        return value
    return whole_text(value)


def report_record(report: Report) -> dict[str, Any]:
    """Return all that a report says, but for its pictures."""
    parts = report.parts
    return {
        "title": report.title,
        "status": report.status,
        "proved": report.certain,
        "notes": [part for part in parts if isinstance(part, str)],
        "formulas": {str(part.name): plain(part.value) for part in parts if isinstance(part, Formula)},
        "tables": [
            {"caption": part.caption, "header": list(part.header), "rows": [list(map(plain, r)) for r in part.rows]}
            for part in parts
            if isinstance(part, Table)
        ],
    }
