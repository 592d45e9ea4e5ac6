"""The four hospitals of the UCI heart disease study, as one cohort with a site.

    python -m sample_data.make_heart FILE

FILE holds the four as one CSV, with the site under `dataset` and the codes in words. No row is dropped or moved.
"""

import sys
from pathlib import Path

import pandas as pd
from msgspec import structs

from cuckoo_triage.cohort.codebook.codebook import Codebook
from cuckoo_triage.reading.column import Column
from sample_data.sheet import FOLDER, coded, save, yes_no

ZERO = ("0",)
WORDS = {
    "sex": ("Female", "Male"),
    "cp": ("typical angina", "atypical angina", "non-anginal", "asymptomatic"),
    "restecg": ("normal", "st-t abnormality", "lv hypertrophy"),
    "slope": ("upsloping", "flat", "downsloping"),
    "thal": ("normal", "fixed defect", "reversable defect"),
}
ON_ARRIVAL = {
    "dataset": Column(
        "hospital", "site", "category", "Hospital", levels=("Cleveland", "Hungary", "Switzerland", "VA Long Beach")
    ),
    "age": Column("age", label="Age", unit="years", low=18, high=110),
    "sex": coded("sex", "Sex", ("female", "male")),
    "cp": coded("chest_pain", "Kind of chest pain", WORDS["cp"]),
    "trestbps": Column("systolic", label="Systolic pressure", unit="mmHg", missing_codes=ZERO, low=50, high=300),
    "restecg": coded("ecg", "Resting ECG", ("normal", "ST-T abnormality", "left ventricular hypertrophy")),
}
AFTER_TESTS = {
    "chol": Column("cholesterol", label="Cholesterol", unit="mg/dL", missing_codes=ZERO, low=50, high=1000),
    "fbs": yes_no("high_glucose", "Fasting glucose above 120 mg/dL"),
    "thalch": Column("peak_heart_rate", label="Peak heart rate on exercise", unit="/min", low=40, high=250),
    "exang": yes_no("exercise_angina", "Angina on exercise"),
    "oldpeak": Column("st_depression", label="ST depression on exercise", unit="mm", low=-5, high=10),
    "slope": coded("st_slope", "ST slope at peak exercise", WORDS["slope"]),
    "ca": Column("vessels", label="Vessels seen on fluoroscopy", low=0, high=3),
    "thal": coded("thallium", "Thallium scan", ("normal", "fixed defect", "reversible defect")),
}
OUTCOME = coded("disease", "Coronary disease", ("no coronary disease", "coronary disease"), first=0, role="outcome")


def main(file: Path, folder: Path = FOLDER) -> None:
    columns = (
        ON_ARRIVAL | {name: structs.replace(c, stage="tests") for name, c in AFTER_TESTS.items()} | {"num": OUTCOME}
    )
    table = pd.read_csv(file)[list(columns)]
    for name, words in WORDS.items():
        table[name] = table[name].map({word: code for code, word in enumerate(words, 1)})
    table = table.astype({"fbs": float, "exang": float}).assign(num=(table["num"] > 0).astype(int))
    table.columns = [column.name for column in columns.values()]
    save("heart", table, Codebook(tuple(columns.values()), event="1"), folder)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
