"""Numbers as people and laboratories write them."""

import re
from collections import Counter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from msgspec import Struct

from cuckoo_triage.arrays import Flags, Floats, Ints
from cuckoo_triage.reading.spelling import key, tidy

PLAIN = r"^[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?$"
LARGEST = 1e100  # beyond this a square overflows, and no measurement comes near it
_EITHER = r"[1-9][0-9]{0,2}%s[0-9]{3}"  # 1,234 and 1.234 can be read both ways
_HUNDREDS = r"^[1-9][0-9]{2}$"
_GROUPED = r"[1-9][0-9]{0,2}(%s[0-9]{3})+"
_DECORATED = re.compile(
    r"(?P<limit>[<>≤≥≦≧]=?)? ?(?P<open>\()?(?P<sign>[+-])? ?(?P<currency>[$€£¥￥]-?)? ?"
    r"(?P<digits>[0-9][0-9.,' ]*?|[.,][0-9]+)(?P<power>[eE][+-]?[0-9]+)?(?P<minus>-)?(?(open)\))"
    r"(?P<gap> )?(?P<unit>[^\W\d_][^ ]{0,11}|[%°℃℉/$€£¥][^ ]{0,8})?"
)
_UNIT = re.compile(
    r"[%$€£¥]|°[cf]?|[kmμnp]?g|lbs?|[cm]?m|[dmμf]?l|mmhg|kpa|bpm|m?s|sec|mins?|h|hrs?|hours?|days?|weeks?|months?"
    r"|y|yrs?|years?|i?u|岁|天|周|月|年|小时|分钟|分|次|公斤|千克|厘米|元|[^/]{0,7}/[a-zμ分][\w.]{0,6}"
)
_NARROW = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | {0x2212: 45, 0x2013: 45, 0x2019: 39, 0x3002: 46}


class Numerals(Struct, frozen=True):
    """What a column's distinct texts are worth as numbers."""

    numbers: Floats  # NaN where a text is no number
    unit: str = ""
    conversions: dict[str, int] = {}  # cells, by what was done to them
    limits: int = 0  # cells such as <0.01
    doubtful: str = ""  # a value that could be read both ways, where nothing settles which


def matches(texts: pa.Array, pattern: str) -> Flags:
    return pc.match_substring_regex(texts, pattern).to_numpy(zero_copy_only=False)


def is_unit(text: str) -> bool:
    return _UNIT.fullmatch(key(text).strip("()[]")) is not None


def looks_numeric(text: str) -> bool:
    written = _DECORATED.fullmatch(text.translate(_NARROW))
    return written is not None and (not written["unit"] or is_unit(written["unit"]))


def decimal_marks(texts: pa.Array) -> set[str]:
    """The decimal marks that these texts prove to be in use."""
    marks = set()
    for mark, other in ((".", ","), (",", ".")):
        decimal = rf"[0-9][{mark}]([0-9]{{1,2}}|[0-9]{{4,}})|(^|[^0-9{other}])0[{mark}][0-9]+|[0-9]{{4}}[{mark}][0-9]+"
        grouped = rf"[0-9][{other}][0-9]{{3}}([{other}][0-9]{{3}}|[{mark}][0-9]+)"
        proof = rf"^[^\pL{mark}]*?({decimal}|{grouped})[^0-9.,]*$"
        if matches(texts, proof).any():
            marks.add(mark)
    return marks


def read_numerals(texts: pa.Array, counts: Ints, usual_mark: str | None, separator: str = "") -> Numerals:
    """`counts` says how many cells hold each text; `usual_mark` is the rest of the file's decimal mark."""
    numbers = np.full(len(texts), np.nan)
    plain = matches(texts, PLAIN)
    if usual_mark != "," and not matches(texts.filter(~plain), r"\p{Nd}").any():
        numbers[plain] = _cast(texts.filter(plain))
        return Numerals(_bounded(numbers), doubtful="" if usual_mark else _doubtful_point(texts, separator))
    mark, doubtful = _column_mark(texts, plain, usual_mark or ("." if separator == "," else None))
    commas = np.zeros(len(texts), bool)
    if mark == ",":
        plain = plain & ~matches(texts, rf"^[+-]?{_EITHER % '[.]'}$")
        commas = matches(texts, r"^[+-]?[0-9]+,[0-9]+$")
        numbers[commas] = _cast(pc.replace_substring(texts.filter(commas), ",", "."))
    numbers[plain] = _cast(texts.filter(plain))
    conversions = Counter({"decimal comma": int(counts[commas].sum())})
    rest = np.flatnonzero(~plain & ~commas & matches(texts, r"^[^\pL]*\p{Nd}"))
    found = {
        place: written
        for place, text in zip(rest.tolist(), texts.take(rest).to_pylist(), strict=True)
        if (written := _DECORATED.fullmatch(tidy(text).translate(_NARROW))) and (mark or "," not in text)
    }
    unit = _shared_unit(found, counts, bare=int(counts[plain | commas].sum()))
    for place, written in found.items():
        if key(_unit_of(written)) in ("", key(unit)):
            numbers[place], done = _value(written, mark or ".")
            conversions.update(dict.fromkeys(done, int(counts[place])))
    if unit == "%" and (numbers[plain] % 1).any() and numbers[plain].max() <= 1:
        # A workbook keeps 45% as 0.45, but not where it was typed as text.
        typed = [place for place, written in found.items() if _unit_of(written)]
        if np.nanmedian(numbers[typed]) > 2:
            numbers[typed], unit = numbers[typed] / 100, ""
    return Numerals(_bounded(numbers), unit, dict(+conversions), conversions["limit"], doubtful)


def _cast(texts: pa.Array) -> Floats:
    return pc.cast(texts, pa.float64()).to_numpy()


def _bounded(numbers: Floats) -> Floats:
    return np.where(np.abs(numbers) < LARGEST, numbers + 0.0, np.nan)


def _doubtful_point(texts: pa.Array, separator: str) -> str:
    """5.700 is a decimal, unless it stands beside 980 or in a file with a continental separator."""
    pointed = texts.filter(matches(texts, r"[0-9]\.[0-9]"))
    if not len(pointed) or not matches(pointed, rf"^-?{_EITHER % '[.]'}$").all():
        return ""
    return pointed[0].as_py() if separator == ";" or matches(texts, _HUNDREDS).any() else ""


def _column_mark(texts: pa.Array, plain: Flags, usual_mark: str | None) -> tuple[str | None, str]:
    """The column's decimal mark (None where commas make lists, as in 1,2,4) and any value left in doubt."""
    odd = texts.filter(~plain)
    if matches(odd, r"^[0-9]{1,2}(,[0-9]{1,2}){2,}$").any():
        return None, ""
    either = odd.filter(matches(odd, rf"^[^\pL0-9.,]*{_EITHER % ','}[^0-9.,]*$"))
    if not len(either) and usual_mark != "," and not decimal_marks(odd):
        return ".", ""
    marks = decimal_marks(texts)
    if len(marks) == 1:
        return marks.pop(), ""
    if usual_mark and not marks:
        return usual_mark, ""
    # Three decimals each time beside bare hundreds is no way to write decimals: 980 and 1,234 are thousands.
    if not len(either) or (not marks and matches(texts, _HUNDREDS).any()):
        return ".", ""
    return (usual_mark, "") if usual_mark else (".", either[0].as_py())


def _unit_of(written: re.Match[str]) -> str:
    return written["unit"] or (written["currency"] or "").rstrip("-")


def _shared_unit(found: dict[int, re.Match[str]], counts: Ints, bare: int) -> str:
    """The unit typed beside the numbers. The letter of stage 2b is none, and kg beside lb is not one unit."""
    cells: Counter[str] = Counter()
    for place, written in found.items():
        if (unit := _unit_of(written)) and (is_unit(unit) or (written["gap"] and not bare)):
            cells[unit] += counts[place]
    return cells.most_common(1)[0][0] if cells else ""


def _value(written: re.Match[str], mark: str) -> tuple[float, list[str]]:
    digits, done = written["digits"].strip(), []
    other = "," if mark == "." else "."
    for decimal, thousands in ((mark, other), (other, mark)):
        whole, _point, fraction = digits.partition(decimal)
        if re.fullmatch(rf"[0-9]*|{_GROUPED % f'[{thousands} {chr(39)}]'}", whole) and re.fullmatch("[0-9]*", fraction):
            break
    else:
        return np.nan, []
    if whole and not whole.isdigit():
        done.append("thousands")
    if fraction and decimal == ",":
        done.append("decimal comma")
    if written["limit"]:
        done.append("limit")
    if _unit_of(written):
        done.append("unit")
    if written["open"] or written["minus"]:
        done.append("negative")
    size = float(f"0{re.sub('[^0-9]', '', whole)}.{fraction}0{written['power'] or ''}")
    is_negative = "negative" in done or "-" in f"{written['sign']}{written['currency']}"
    return -size if is_negative else size, done or ["retyped"]
