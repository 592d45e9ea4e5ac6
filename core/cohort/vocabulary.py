"""What column names and cells commonly mean in English and Chinese hospital files."""

import re

_PERSON = r"(patient|pat|pt|subject|subj|participant|person|case|study|record|chart|nhs|medical record)"
_PATIENT_ID = re.compile(
    rf"(.* )?{_PERSON} ?(id|identifier|no|nr|num|number|code|key)|id|pid|mrn|seqn|usubjid|patient|subject|participant"
    r"|id (patient|no|number)|hospital (no|number)|(患者|病人|病例|受试者|研究)?(编号|id)|(患者|病人) id"
    r"|(患者|病人|病例|住院|病案|病历|门诊|登记|身份证)号码?"
)
_PERSON_NAME = re.compile(r"(patient |full |last |first |sur|file ?)?name|(患者|病人)?姓名")
_OTHER_ID = re.compile(
    r"(.* )?(id|uuid|phone|telephone|email)|id .*|no|nr|row|row (no|number|names?)|index|serial( no| number)?"
    r"|unnamed \d+|.*(序号|编号|卡号|电话|流水号|就诊号|标本号|id号)"
)
_DATE_NAME = re.compile(r"\b(date|dob|birth|born|admitted|admission|discharged?|visit|dt)\b|日期|时间|生日")
_OUTCOME_NAME = re.compile(r"outcome|class|target|label|diagnosis|category|event|y|结局|结果|诊断|分类|类别|标签|转归")
_AFTERWARDS = re.compile(
    r"\b(death|dead|died|mortality|mort|discharged?|disposition|length of stay|s?los|follow ?up|survival|outcome)\b"
    r"|死亡|出院|住院天数|住院时间|转归|随访|结局"
)
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_CLOCK = r"\d{1,2}:\d\d(:\d\d(\.\d+)?)? ?([ap]m|z|[+-]\d\d:?\d\d)?"
DATE = (
    r"(?i)^((\d{4}[-/.]\d{1,2}[-/.]\d{1,2}|\d{1,2}[-/.]\d{1,2}[-/.](\d\d|\d{4})|\d{4}[-/](0?\d|1[0-2])"
    rf"|\d{{4}}年\d{{1,2}}月(\d{{1,2}}日)?|\d{{1,2}}[-/ ]?{_MONTH}[-/, ]*\d{{2,4}}"
    rf"|{_MONTH}[- ](\d{{1,2}},? )?\d{{2,4}})"
    rf"([ t:]+{_CLOCK})?|{_CLOCK})$"
)
SUMMARY = (
    r"(?i)^((grand |sub-? ?)?totals?|sum|mean|average|avg|median|sd|std|stdev|min|max|minimum|maximum|count"
    r"|合\s*计|总\s*计|小\s*计|总和|平均值?|均值|中位数|标准差|最大值|最小值)\s*([:：(（].*)?$"
)

# Wide enough for any living patient, in each unit that the measurement is commonly given in.
_POSSIBLE: dict[str, tuple[tuple[float, float], ...]] = {
    r"age( years?| yrs?| y)?|年龄( 岁)?": ((0, 120),),
    r"(sbp|systolic( bp| blood pressure)?|收缩压)( mm ?hg)?": ((0, 320),),
    r"(dbp|diastolic( bp| blood pressure)?|舒张压)( mm ?hg)?": ((0, 220),),
    r"(hr|heart rate|pulse|心率|脉搏)( bpm)?": ((0, 320),),
    r"resp(iratory)? rate|呼吸频率": ((0, 100),),
    r"(bt|temp|(body )?temperature|体温)( [cf])?": ((13, 46), (55, 115)),
    r"sp ?o2|sa ?o2|(oxygen )?saturation|血氧饱和度": ((0, 100),),
    r"bmi|体重指数": ((6, 150),),
    r"(height|身高)( cm| m)?": ((0.2, 2.6), (20, 260)),
    r"(weight|体重)( kg)?": ((0.2, 700),),
    r"gcs": ((3, 15),),
}


def words(name: str) -> str:
    """PatientID, patient_id and "Patient ID:" all give "patient id"."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold()))


def names_patient_id(name: str) -> bool:
    return _PATIENT_ID.fullmatch(words(name)) is not None


def names_person(name: str) -> bool:
    """A name, or the file of one recording: as good as an ID for keeping rows together."""
    return _PERSON_NAME.fullmatch(words(name)) is not None


def names_identifier(name: str) -> bool:
    return names_patient_id(name) or names_person(name) or _OTHER_ID.fullmatch(words(name)) is not None


def names_date(name: str) -> bool:
    return _DATE_NAME.search(words(name)) is not None


def names_outcome(name: str) -> bool:
    return _OUTCOME_NAME.fullmatch(words(name)) is not None


def names_later_event(name: str) -> bool:
    return _AFTERWARDS.search(words(name)) is not None and not re.search(r"(?i)famil|history|家族|史", name)


def possible_ranges(name: str) -> tuple[tuple[float, float], ...]:
    spelled = words(name)
    return next((ranges for pattern, ranges in _POSSIBLE.items() if re.fullmatch(pattern, spelled)), ())
