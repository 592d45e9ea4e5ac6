"""Common measurements: their names, their units, and the values that a living patient can have."""

import re
from dataclasses import dataclass
from functools import cached_property

from cuckoo_triage.reading.lexicon.names import words
from cuckoo_triage.reading.spelling import key


@dataclass(frozen=True)
class Unit:
    spellings: str  # separated by spaces, the usual one first
    usual: tuple[float, float]  # where a cohort's median lies if it is in this unit
    possible: tuple[float, float]
    scale: float = 1.0  # with `offset`, turns a value into the measure's first unit
    offset: float = 0.0

    @property
    def name(self) -> str:
        return self.spellings.split()[0]

    def is_spelled(self, text: str) -> bool:
        return key(text) in map(key, self.spellings.split())

    def to(self, other: "Unit", value: float) -> float:
        return (value * self.scale + self.offset - other.offset) / other.scale


@dataclass(frozen=True)
class Measure:
    pattern: str  # of its names, as `words` gives them
    units: tuple[Unit, ...]
    found_by: str = ""  # further words for which the form's search finds it
    is_vital: bool = False

    def is_named(self, name: str) -> bool:
        """The name says this and at most its unit, as "Temp (C)" does."""
        return self.whole_name.fullmatch(words(name)) is not None

    @cached_property
    def whole_name(self) -> re.Pattern[str]:
        units = "|".join(words(spelling) for unit in self.units for spelling in unit.spellings.split())
        return re.compile(rf"({self.pattern})( ({units}))?")


def _pressure(usual: tuple[float, float], most: float) -> tuple[Unit, ...]:
    return Unit("mmHg", usual, (0, most)), Unit("kPa", (usual[0] / 7.5, usual[1] / 7.5), (0, most / 7.5), 7.5006)


def _two_units(first: Unit, spellings: str, scale: float) -> tuple[Unit, ...]:
    (low, high), (least, most) = first.usual, first.possible
    return first, Unit(spellings, (low / scale, high / scale), (_rounded(least / scale), _rounded(most / scale)), scale)


def _rounded(value: float) -> float:
    return float(f"{value:.2g}")


_BP = "bp pressure bloodpressure 血压"
_PER_MINUTE = "/min bpm 次/分"
_MICROMOLAR = "µmol/L umol/L"
SYSTOLIC = Measure(
    r"sbp|sys(tolic)?( bp| blood pressure| pressure)?|sysbp|收缩压", _pressure((70, 190), 320), _BP, True
)
HEART_RATE = Measure(
    r"hr|pr|heart rate|pulse( rate)?|心率|脉搏", (Unit(_PER_MINUTE, (45, 160), (0, 320)),), "hr pulse", True
)
MEASURES = (
    Measure(r"age|年龄", (Unit("years year y yr yrs 岁 年", (12, 100), (0, 120)),)),
    SYSTOLIC,
    Measure(r"dbp|dia(stolic)?( bp| blood pressure| pressure)?|diabp|舒张压", _pressure((40, 110), 220), _BP, True),
    Measure(r"bp|map|meanbp|(trest)?bps|blood pressure|血压|平均动脉压", _pressure((40, 190), 320), _BP, True),
    HEART_RATE,
    Measure(r"rr|resp(iratory)?( rate)?|呼吸(频率)?", (Unit(_PER_MINUTE, (10, 50), (0, 100)),), "rr breathing", True),
    Measure(
        r"bt|temp|(body )?temperature|体温",
        (Unit("°C C ℃", (34, 41), (13, 46)), Unit("°F F ℉", (93, 106), (55, 115), 5 / 9, -160 / 9)),
        "fever temperature 发热",
        True,
    ),
    Measure(
        r"sp ?o2|sa ?o2|(oxygen |o2 ?)?sat(uration)?|血氧(饱和度)?",
        (Unit("%", (80, 100), (5, 100)), Unit("fraction", (0.8, 1), (0.05, 1), 100)),
        "spo2 o2 oxygen sats",
        True,
    ),
    Measure(r"gcs|glasgow coma (scale|score)", (Unit("points 分", (3, 15), (3, 15)),), "gcs consciousness", True),
    Measure(r"bmi|body mass index|体重指数", (Unit("kg/m² kg/m2", (14, 50), (6, 150)),), "bmi"),
    Measure(
        r"height|身高",
        (
            Unit("cm 厘米", (100, 200), (20, 260)),
            Unit("m 米", (1, 2), (0.2, 2.6), 100),
            Unit("in", (0, 0), (8, 102), 2.54),
        ),
    ),
    Measure(
        r"(body )?weight|体重",
        (Unit("kg 公斤 千克", (2, 115), (0.2, 700)), Unit("lb lbs", (130, 300), (0.5, 1500), 0.45359237)),
    ),
    Measure(
        r"(blood |plasma |fasting )?glucose|glu|blood sugar|(空腹)?血糖",
        _two_units(Unit("mg/dL", (60, 400), (15, 2700)), "mmol/L", 18.016),
        "sugar bg",
    ),
    Measure(r"lactate|lactic acid|乳酸", _two_units(Unit("mmol/L", (0.6, 5), (0.1, 40)), "mg/dL", 1 / 9.008)),
    Measure(r"creatinine|crea?|s?cr|肌酐", _two_units(Unit(_MICROMOLAR, (35, 700), (5, 4000)), "mg/dL", 88.42)),
    Measure(
        r"(total )?bilirubin|t?bili?|(总)?胆红素", _two_units(Unit(_MICROMOLAR, (5, 65), (0, 1500)), "mg/dL", 17.1)
    ),
    Measure(
        r"(total )?cholesterol|chol|(总)?胆固醇", _two_units(Unit("mg/dL", (80, 320), (15, 2000)), "mmol/L", 38.67)
    ),
    Measure(r"ha?emoglobin|hg?b|血红蛋白", _two_units(Unit("g/L", (70, 190), (10, 270)), "g/dL", 10), "hb"),
    Measure(r"albumin|alb|白蛋白", _two_units(Unit("g/L", (20, 55), (4, 90)), "g/dL", 10)),
    Measure(r"potassium|k|(血)?钾", (Unit("mmol/L mEq/L", (3, 6), (1, 14)),), "k"),
    Measure(r"sodium|na|sod|(血)?钠", (Unit("mmol/L mEq/L", (125, 150), (90, 210)),), "na"),
    Measure(r"ph|酸碱度", (Unit("pH", (7.1, 7.6), (6.2, 8.2)),)),
)


def measure_named(name: str) -> Measure | None:
    text = words(name)
    return next((measure for measure in MEASURES if measure.whole_name.fullmatch(text)), None)


def measures_mentioned(*names: str) -> list[Measure]:
    """Those that any of the names mentions, as "Systolic pressure, right arm" does."""
    text = "\n".join(map(words, names))
    return [measure for measure in MEASURES if re.search(rf"(?<![a-z])({measure.pattern})(?![a-z])", text)]
