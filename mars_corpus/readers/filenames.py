"""What a file's name says of its channel: all but its date and its part's number."""

import re

DAY_IN_NAME = re.compile(r"(?<!\d)((?:19|20)\d\d)[-_.]?([01]\d)[-_.]?([0-3]\d)(?!\d)")
YEAR = r"(?:19|20)\d\d"
MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?"
DATE = re.compile(
    rf"(?<!\d)(?:{YEAR}[-_. ]?[01]\d[-_. ]?[0-3]\d(?:[T_ -]\d\d(?:[-_.:]?\d\d){{1,2}}Z?)?"  # perhaps with a time
    rf"|\d\d?[-_.]\d\d?[-_.]{YEAR}|{YEAR}[-_.](?:[01]\d|W\d\d?|Q\d)|{YEAR}[年년] ?\d\d?[月월](?: ?\d\d?[日일])?"
    rf"|(?<![a-z])(?:\d\d?[-_. ]?)?{MONTH}[-_. ]?(?:\d\d?,?[-_. ])?{YEAR}|{YEAR}[-_. ]{MONTH}(?:[-_. ]\d\d?|\b))(?!\d)",
    re.IGNORECASE,
)
DATES = re.compile(rf"[(\[]?{DATE.pattern}(?:[-_ ]+(?:to[-_ ])?{DATE.pattern})?[)\]]?", re.IGNORECASE)
PART = re.compile(r"[(\[]?(?<![^\W_])(?:part|page|chunk|batch)[-_. ]?\d+(?:[-_ ]of[-_ ]\d+)?[)\]]?| \(\d+\)$", re.I)
NUMBERS = re.compile(r"[\d\W_]*")
SEPARATORS = "-_. "


def without_dates_and_parts(name: str) -> str:
    """Empty if no more than numbers are left. A number beside a word stays, since `room1` is not `room2`."""
    pieces = [piece.strip(SEPARATORS) for piece in DATES.split(PART.sub("", name))]
    return "-".join(piece for piece in pieces if not NUMBERS.fullmatch(piece))


def is_number(name: str) -> bool:
    """True of `100`, which may number the parts of one chat or many chats, and not of a date or of `part 2`."""
    return name.isdecimal() and not DATE.fullmatch(name)
