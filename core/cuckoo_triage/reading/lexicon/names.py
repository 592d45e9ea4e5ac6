"""What column names and cells commonly mean in English and Chinese hospital files."""

import re

_PERSON = r"(patient|pat|pt|subject|subj|participant|person|case|study|record|chart|nhs|medical record)"
_PATIENT_ID = re.compile(
    rf"(.* )?{_PERSON} ?(id|identifier|no|nr|nbr|num|number|code|key)"
    r"|id|pid|mrn|seqn|usubjid|patient|subject|participant"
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
_SPAN = r"(\d+ ?)?(d|days?|h|hours?|mins?|minutes|m|months?|y|yrs?|years?)"
_WHERE = rf"((in ?)?hosp(ital)?|icu|ed|total|overall|all cause|{_SPAN})"
_SURELY_AFTERWARDS = re.compile(
    rf"({_WHERE} ?)?(death|dead|died|deceased|mortality|length of stay|s?los|disposition)"
    rf"( (flag|event|status|cause|time|(in |at )?{_WHERE}))?"
    r"|(cause|time|place|day) of (death|discharge)|(time|days|months) to (death|event|discharge)"
    r"|discharge (status|disposition|destination|diagnosis|location)|discharged to"
    rf"|(survival|follow ?up|fu) ?(time|{_SPAN})|d time"
    r"|(是否|院内|住院)?死亡(原因|时间)?|出院(诊断|情况|去向|方式)|住院(天数|时长)|转归|生存(时间|期)|随访(时间|月数|天数)"
)
MALE, FEMALE = frozenset({"male", "m", "man", "男", "男性"}), frozenset({"female", "f", "woman", "女", "女性"})
_AGE = r"age( years?| yrs?| y)?|年龄( 岁)?"
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_CLOCK = r"\d{1,2}:\d\d(:\d\d(\.\d+)?)? ?([ap]m|z|[+-]\d\d:?\d\d)?"
DATE = (
    r"(?i)^((\d{4}[-/.]\d{1,2}[-/.]\d{1,2}|\d{1,2}[-/.]\d{1,2}[-/.](\d\d|\d{4})|\d{4}[-/](0?\d|1[0-2])"
    rf"|\d{{4}}年\d{{1,2}}月(\d{{1,2}}日)?|\d{{1,2}}[-/ ]?{_MONTH}[-/, ]*\d{{2,4}}"
    rf"|{_MONTH}[- ](\d{{1,2}},? )?\d{{2,4}})"
    rf"([ t:]+{_CLOCK})?|{_CLOCK})$"
)
ALSO_NAMES = r"(?i)^(max|min)$"
SUMMARY = (
    r"(?i)^((grand |sub-? ?)?totals?|sum|mean|average|avg|median|sd|std|stdev|min|max|minimum|maximum|count"
    r"|合\s*计|总\s*计|小\s*计|总和|平均值?|均值|中位数|标准差|最大值|最小值)\s*([:：(（].*)?$"
)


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


def surely_names_later_event(name: str) -> bool:
    """The whole name says so: "discharge status" does, and "nasal discharge" does not."""
    return _SURELY_AFTERWARDS.fullmatch(words(name)) is not None


def names_sex(name: str) -> bool:
    return words(name) in ("sex", "gender", "male", "female", "性别")


def names_age(name: str) -> bool:
    return re.fullmatch(_AGE, words(name)) is not None
