"""Takes the columns known at triage, and the two levels, from the emergency cohort of Moon and colleagues (2019).

    python -m sample_data.make_ktas FILE

FILE is the study's data as CSV with semicolons. No row is dropped or moved, and no measurement is changed.
"""

import sys
from pathlib import Path

import pandas as pd

from cuckoo_triage.cohort.codebook.codebook import Codebook
from cuckoo_triage.reading.column import Column
from sample_data.sheet import FOLDER, coded, save, yes_no

LEVELS = ("KTAS 1 (resuscitation)", "KTAS 2", "KTAS 3", "KTAS 4", "KTAS 5 (non-urgent)")
ARRIVALS = ("on foot", "public ambulance", "private vehicle", "private ambulance", "other")
COLUMNS = {
    "Group": coded("department", "Emergency department", ("local", "regional"), role="ignore"),
    "Chief_complain": Column("complaint", kind="text", label="Presenting complaint"),
    "Age": Column("age", label="Age", unit="years", low=15, high=110),
    "Sex": coded("sex", "Sex", ("female", "male")),
    "Arrival mode": coded("arrival", "Arrival", ARRIVALS),
    "Injury": yes_no("injury", "Injury"),
    "Mental": coded(
        "consciousness", "Consciousness", ("alert", "responds to voice", "responds to pain", "unresponsive")
    ),
    "Pain": yes_no("pain", "Pain"),
    "NRS_pain": Column("pain_score", label="Pain score", unit="0-10", low=0, high=10),
    "SBP": Column("systolic", label="Systolic pressure", unit="mmHg", low=30, high=300),
    "DBP": Column("diastolic", label="Diastolic pressure", unit="mmHg", low=10, high=200),
    "HR": Column("heart_rate", label="Heart rate", unit="/min", low=10, high=300),
    "RR": Column("respiratory_rate", label="Respiratory rate", unit="/min", low=2, high=80),
    "BT": Column("temperature", label="Temperature", unit="°C", low=25, high=45),
    "Saturation": Column("saturation", label="Oxygen saturation", unit="%", low=10, high=100),
    "Patients number per hour": Column("arrivals_per_hour", label="Patients arriving that hour", low=0, high=100),
    "KTAS_RN": coded("nurse_level", "Nurse's level", LEVELS, role="comparator"),
    "KTAS_expert": coded("expert_level", "KTAS", LEVELS, role="outcome"),
}


def main(file: Path, folder: Path = FOLDER) -> None:
    table = pd.read_csv(file, sep=";", encoding="cp1254", usecols=list(COLUMNS))[list(COLUMNS)]
    numbers = table.columns.drop("Chief_complain")
    table[numbers] = table[numbers].apply(pd.to_numeric, errors="coerce")
    # Complaints that were written in Korean reached this copy as question marks.
    table["Chief_complain"] = table["Chief_complain"].str.replace("?", "").str.strip(" ,")
    table["Arrival mode"] = table["Arrival mode"].clip(upper=len(ARRIVALS))
    table["Injury"] -= 1
    table.columns = [column.name for column in COLUMNS.values()]
    save("ktas", table, Codebook(tuple(COLUMNS.values()), urgency=tuple("12345")), folder)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
