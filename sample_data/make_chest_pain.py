"""Simulates the chest-pain triad: `python -m sample_data.make_chest_pain`.

No value comes from a patient. The frequencies are a model's estimates of what is clinically plausible,
not a registry's, and none was adjusted to reach any figure of performance.
Triples are in the order infarction, dissection, embolism.
"""

from pathlib import Path

import numpy as np

from cuckoo_triage.arrays import Floats
from sample_data.sheet import FOLDER, Simulation, coded

COUNTS = (405, 210, 120)
DIAGNOSES = ("myocardial infarction", "aortic dissection", "pulmonary embolism")
SITES = ("chest and back", "retrosternal", "anterior chest", "precordial", "subxiphoid")
CHARACTERS = ("tearing", "knife-like", "squeezing", "anginal", "crushing", "oppressive")
# For each diagnosis, how often its symptoms are those of each of the three: the atypical presentations.
MIMICRY = ((0.88, 0.05, 0.07), (0.15, 0.80, 0.05), (0.20, 0.03, 0.77))


class Patients(Simulation):
    """What no column records, and what makes the findings agree with one another."""

    def __init__(self) -> None:
        super().__init__(sum(COUNTS), seed=1)
        self.diagnosis = self.random.permutation(np.repeat(np.arange(3), COUNTS))
        self.picture = self.draw(np.array(MIMICRY)[self.diagnosis])
        self.shock = self.chance(self.by_diagnosis(0.08, 0.14, 0.09)) * self.skewed(1, 0.3)
        self.metabolic = self.normal(self.by_diagnosis(0.25, 0, -0.1))
        self.inflammation = self.normal(self.by_diagnosis(0, 0.35, 0) + 0.6 * self.shock)
        self.hypoxia = np.maximum(self.normal(self.by_diagnosis(-0.4, -0.2, 0.8) + 0.7 * self.shock), 0)

    def by_diagnosis(self, *values: object) -> Floats:
        return np.array(values, float)[self.diagnosis]

    def by_picture(self, *values: object) -> Floats:
        return np.array(values, float)[self.picture]


def history(p: Patients) -> None:
    by = p.by_diagnosis
    male = p.chance(by(0.75, 0.73, 0.48))
    p.add(coded("sex", "Sex", ("male", "female")), 2 - male)
    years = np.clip(p.normal(by(61, 54, 61) + 5 * ~male, by(11.5, 12, 14)), 20, 94)
    old = (p.number("age", "Age", "years", years, 0, (18, 110)) - 60) / 12
    p.number("bmi", "Body mass index", "kg/m²", p.normal(by(24.6, 25.8, 25.2) + 1.5 * p.metabolic, 2.9), 1, (12, 70))
    smoking = np.where(male[:, None], by((30, 18, 52), (38, 15, 47), (50, 20, 30)), (90, 3, 7))
    p.choice("smoking", "Smoking", ("never", "former", "current"), smoking)
    p.finding("alcohol", "Regular alcohol", np.where(male, 0.38, 0.04))
    pressure = p.finding("hypertension", "Hypertension", by(0.53, 0.78, 0.40), 0.4 * old + 0.4 * p.metabolic)
    diabetes = p.finding("diabetes", "Diabetes", by(0.20, 0.05, 0.11), 0.3 * old + 0.8 * p.metabolic)
    p.finding("dyslipidaemia", "Dyslipidaemia", by(0.30, 0.17, 0.18), 0.8 * p.metabolic)
    coronary = p.finding("coronary_disease", "Known coronary disease", by(0.24, 0.10, 0.13), 0.5 * old)
    p.finding("prior_infarction", "Previous infarction", 0.35 * coronary)
    p.finding("prior_stent", "Previous coronary stent", 0.3 * coronary + 0.3 * p["prior_infarction"])
    p.finding("heart_failure", "Heart failure", by(0.04, 0.02, 0.07), 0.5 * old + 1.5 * p["prior_infarction"])
    p.finding("atrial_fibrillation", "Atrial fibrillation", 0.04, 0.7 * old + 1.2 * p["heart_failure"])
    p.finding("prior_stroke", "Previous stroke", 0.05, 0.5 * old + 0.7 * pressure + p["atrial_fibrillation"])
    p.finding("kidney_disease", "Chronic kidney disease", 0.03, 0.4 * old + 0.6 * pressure + 0.9 * diabetes)
    p.finding("copd", "COPD", by(0.03, 0.02, 0.08), 0.7 * old + 0.9 * (p["smoking"] > 1))
    cancer = p.finding("cancer", "Active cancer", by(0.03, 0.02, 0.15), 0.3 * old)
    surgery = p.finding("recent_surgery", "Surgery in the past 4 weeks", by(0.02, 0.015, 0.17), cancer)
    p.finding("immobile", "Immobile for 3 days or more", by(0.03, 0.02, 0.16), 1.8 * surgery + 0.3 * old)
    p.finding("prior_thrombosis", "Previous venous thromboembolism", by(0.015, 0.01, 0.15))
    p.finding("marfan", "Marfan syndrome", by(0.001, 0.015, 0.001), -1.1 * old)
    p.finding("aortic_aneurysm", "Known aortic aneurysm", by(0.015, 0.11, 0.01), 0.3 * old)
    p.finding("family_coronary", "Family history of coronary disease", by(0.20, 0.11, 0.10), -0.3 * old)


def symptoms(p: Patients) -> None:
    by = p.by_picture
    p.choice("pain_site", "Pain site", SITES, by((8, 37, 15, 31, 9), (58, 13, 18, 5, 6), (14, 20, 46, 14, 6)))
    characters = by((2, 5, 25, 17, 24, 27), (46, 30, 6, 3, 7, 8), (3, 34, 8, 6, 7, 42))
    p.choice("pain_character", "Pain character", CHARACTERS, characters)
    pain = p.number("pain_score", "Pain score", "0-10", p.normal(by(6.5, 8.2, 4.6) - p["diabetes"], 1.7), 0, (0, 10))
    p.number("hours_since_onset", "Time since onset", "h", 0.3 + p.skewed(by(4, 5, 14), 1.0), 1, (0, 720))
    p.finding("abrupt_onset", "Abrupt onset", by(0.36, 0.84, 0.42))
    places = ("none", "left arm or shoulder", "neck or jaw", "back", "abdomen")
    p.choice("radiation", "Radiation", places, by((46, 29, 11, 11, 3), (26, 5, 8, 43, 18), (80, 6, 2, 10, 2)))
    p.finding("migrating_pain", "Migrating pain", by(0.02, 0.22, 0.02))
    p.finding("pleuritic_pain", "Pain worse on breathing", by(0.05, 0.08, 0.52))
    p.finding("exertional_onset", "Onset on exertion", by(0.34, 0.25, 0.24))
    p.finding("nitrate_relief", "Eased by nitrates", by(0.25, 0.07, 0.08))
    p.finding("dyspnoea", "Breathlessness", by(0.24, 0.15, 0.70), 0.9 * p.hypoxia)
    vagal = 0.25 * (pain - 6) + p.shock + p.normal(0, 0.8)
    p.finding("sweating", "Sweating", by(0.56, 0.42, 0.24), vagal)
    p.finding("nausea", "Nausea or vomiting", by(0.30, 0.17, 0.10), vagal)
    p.finding("palpitations", "Palpitations", by(0.17, 0.10, 0.28), p["atrial_fibrillation"])
    syncope = p.finding("syncope", "Syncope", by(0.03, 0.08, 0.11), 1.6 * p.shock)
    p.finding("dizziness", "Dizziness", 0.13, p.shock + 1.5 * syncope)
    cough = p.finding("cough", "Cough", by(0.07, 0.05, 0.33), 1.5 * p["copd"])
    p.finding("haemoptysis", "Haemoptysis", by(0.003, 0.01, 0.07), 1.4 * cough)
    p.finding("abdominal_pain", "Abdominal pain", by(0.05, 0.18, 0.03), 2 * (p["radiation"] == 5))
    p.finding("limb_weakness", "Limb weakness or numbness", by(0.02, 0.14, 0.02), p["prior_stroke"])
    p.finding("leg_swelling", "Swelling of one leg", p.by_diagnosis(0.015, 0.015, 0.30), p["prior_thrombosis"])
    p.finding("confusion", "Altered consciousness", 0.015, 2.5 * p.shock)


def examination(p: Patients) -> None:
    by = p.by_diagnosis
    p.number(
        "temperature", "Temperature", "°C", p.normal(by(36.5, 36.6, 36.7) + 0.15 * p.inflammation, 0.35), 1, (30, 43)
    )
    pulse = p.normal(by(77, 80, 90) + 16 * p.shock + 4 * p.hypoxia, 14)
    p.number("heart_rate", "Heart rate", "/min", pulse, 0, (20, 250))
    breaths = p.normal(18 + 2.2 * p.hypoxia + p["dyspnoea"] + 2 * p.shock, 2)
    p.number("respiratory_rate", "Respiratory rate", "/min", breaths, 0, (4, 70))
    systolic = p.skewed(by(124, 143, 122) + 12 * p["hypertension"], by(0.15, 0.18, 0.13), -0.42 * p.shock)
    p.number("systolic", "Systolic pressure", "mmHg", systolic, 0, (40, 300))
    murmur = p.finding("diastolic_murmur", "Diastolic murmur", by(0.02, 0.22, 0.015))
    p.number("diastolic", "Diastolic pressure", "mmHg", p.normal(14 + 0.49 * systolic - 10 * murmur, 7), 0, (15, 200))
    deficit = p.finding("pulse_deficit", "Pulse deficit", by(0.015, 0.17, 0.01), 1.5 * p["limb_weakness"])
    difference = np.abs(p.normal(22 * deficit, by(7, 11, 7)))
    p.number("arm_difference", "Systolic difference between arms", "mmHg", difference, 0, (0, 150))
    p.number("spo2", "Oxygen saturation", "%", p.normal(97.6 - 4 * p.hypoxia - 2 * p["copd"], 1.4), 0, (40, 100))
    p.finding("crackles", "Lung crackles", by(0.14, 0.06, 0.12), 0.6 * p.hypoxia + p["heart_failure"] + p.shock)
    p.finding("jugular_distension", "Jugular distension", by(0.04, 0.04, 0.13), 1.3 * p.shock + p["heart_failure"])
    p.finding("cyanosis", "Cyanosis", 0.01, 1.6 * p.hypoxia)


def cardiac_markers(p: Patients) -> Floats:
    """Returns the muscle injury, on a log scale. It takes hours to show, so an early infarction looks normal."""
    risen = 1 - np.exp(-p["hours_since_onset"] / 3)
    # A dissection can close a coronary artery, and a large embolus strains the right ventricle.
    injured = p.chance(p.by_diagnosis(0.98, 0.14, 0.28), 1.3 * (p.picture == 0) + p.shock)
    injury = injured * risen * np.maximum(p.normal(p.by_diagnosis(5.4, 3.6, 2.8), 1.6), 0.5)
    leak = np.maximum(injury - 2.2, 0)
    troponin = np.minimum(p.skewed(0.014, 0.8, injury + 0.7 * p["kidney_disease"]), 50)  # the assay's upper limit
    p.number("troponin_i", "Troponin I", "ng/mL", troponin, 3, (0, 500))
    mb = p.number("ck_mb", "CK-MB", "U/L", p.skewed(14, 0.42, 0.5 * leak), 0, (0, 2000))
    p.number("ck", "Creatine kinase", "U/L", 4 * mb + p.skewed(45, 0.8, 0.65 * leak), 0, (0, 50000))
    p.number("myoglobin", "Myoglobin", "ng/mL", p.skewed(42, 0.7, 0.3 * injury + 0.6 * p.shock), 0, (0, 10000))
    p.number(
        "ldh", "Lactate dehydrogenase", "U/L", p.skewed(p.by_diagnosis(190, 215, 235), 0.25, 0.2 * leak), 0, (0, 10000)
    )
    strain = 0.18 * injury + 0.03 * (p["age"] - 60) + 1.3 * p["heart_failure"] + 0.5 * p.hypoxia
    natriuretic = np.minimum(p.skewed(p.by_diagnosis(170, 210, 330), 1.1, strain), 35000)
    p.number("nt_probnp", "NT-proBNP", "pg/mL", natriuretic, 0, (0, 70000))
    return leak


def coagulation(p: Patients) -> None:
    by = p.by_diagnosis
    lysis = 0.018 * (p["age"] - 60) + 0.6 * p["cancer"] + 0.6 * p["recent_surgery"] + 0.7 * p.shock
    dimer = np.minimum(p.skewed(by(0.42, 3.2, 2.9), by(0.95, 1.15, 0.9), lysis), 80)
    p.number("d_dimer", "D-dimer", "mg/L FEU", dimer, 2, (0, 200))
    p.number("fdp", "Fibrin degradation products", "mg/L", 1 + p.skewed(3.2 * dimer, 0.4), 1, (0, 1000))
    fibrinogen = p.skewed(by(3.1, 2.8, 3.5), 0.25, 0.08 * p.inflammation - 0.07 * np.log1p(dimer))
    p.number("fibrinogen", "Fibrinogen", "g/L", fibrinogen, 2, (0.2, 15))
    inr = p.skewed(by(1.0, 1.05, 1.04), 0.08, 0.1 * p.shock + 0.6 * p.chance(0.3 * p["atrial_fibrillation"]))
    p.number("prothrombin_time", "Prothrombin time", "s", p.normal(12.2 * inr, 0.3), 1, (6, 120))
    p.number("inr", "INR", "", inr, 2, (0.5, 12))
    p.number("aptt", "Activated partial thromboplastin time", "s", p.skewed(30 * inr**0.5, 0.14), 1, (12, 200))
    p.number("thrombin_time", "Thrombin time", "s", p.skewed(19.5 * fibrinogen**-0.12, 0.09), 1, (8, 200))


def blood_count(p: Patients) -> None:
    by = p.by_diagnosis
    p.number("wbc", "White cells", "10⁹/L", p.skewed(by(9.6, 10.4, 8.5), 0.22, 0.2 * p.inflammation), 1, (0.1, 200))
    share = 100 / (1 + np.exp(-p.normal(by(1.1, 1.35, 1.0) + 0.4 * p.inflammation, 0.38)))
    p.number("neutrophils", "Neutrophils", "%", share, 1, (0, 100))
    p.number("lymphocytes", "Lymphocytes", "%", (100 - share) * np.minimum(p.normal(0.68, 0.07), 0.9), 1, (0, 100))
    loss = 15 * (p["sex"] == 2) + 0.25 * (p["age"] - 60) + 14 * p["cancer"] + 12 * p["kidney_disease"]
    haemoglobin = p.number("haemoglobin", "Haemoglobin", "g/L", p.normal(by(145, 139, 140) - loss, 14), 0, (20, 250))
    haematocrit = p.number("haematocrit", "Haematocrit", "%", haemoglobin / p.normal(3.34, 0.1), 1, (5, 75))
    volume = p.number("mcv", "Mean cell volume", "fL", p.normal(90.5 + 2 * p["alcohol"], 4.6), 1, (50, 140))
    p.number("rbc", "Red cells", "10¹²/L", 10 * haematocrit / volume, 2, (0.5, 9))
    p.number("rdw", "Red cell distribution width", "%", p.skewed(13, 0.06, (140 - haemoglobin) / 700), 1, (8, 35))
    platelets = p.number("platelets", "Platelets", "10⁹/L", p.skewed(by(218, 180, 205), 0.28), 0, (1, 2000))
    p.number("mpv", "Mean platelet volume", "fL", p.normal(11.3 - platelets / 200, 1), 1, (5, 18))


def chemistry(p: Patients, leak: Floats) -> None:
    by, male = p.by_diagnosis, p["sex"] == 1
    crp = p.skewed(by(3.2, 5.5, 7), 0.9, 0.5 * p.inflammation + 0.35 * np.log1p(p["hours_since_onset"]))
    p.number("crp", "C-reactive protein", "mg/L", crp, 1, (0, 600))
    p.number(
        "glucose",
        "Glucose",
        "mmol/L",
        p.skewed(by(6.9, 7.2, 6.3), 0.2, 0.42 * p["diabetes"] + 0.2 * p.shock),
        1,
        (0.5, 80),
    )
    renal = p.normal(0.7 * p["kidney_disease"] + 0.3 * p.shock + 0.004 * (p["age"] - 60), by(0.2, 0.32, 0.2))
    p.number("creatinine", "Creatinine", "µmol/L", p.skewed(by(60, 68, 61) + 15 * male, 0.08, renal), 0, (10, 2500))
    p.number("urea", "Urea", "mmol/L", p.skewed(5.5, 0.22, 0.85 * renal), 1, (0.3, 100))
    urate = p.skewed(290 + 60 * male, 0.21, 0.3 * renal + 0.06 * p.metabolic)
    p.number("uric_acid", "Uric acid", "µmol/L", urate, 0, (20, 1500))
    sodium = p.number("sodium", "Sodium", "mmol/L", p.normal(141.5 - 0.3 * p["glucose"], 2.9), 0, (100, 180))
    p.number("potassium", "Potassium", "mmol/L", p.normal(by(3.95, 3.8, 3.95) + 0.5 * renal, 0.4), 1, (1.5, 9))
    p.number("chloride", "Chloride", "mmol/L", p.normal(103.5 + 0.7 * (sodium - 139), 2.5), 0, (60, 140))
    albumin = p.normal(by(40.5, 39.5, 38) - 0.08 * (p["age"] - 60) - 3 * p["cancer"] - 0.7 * p.inflammation, 3.4)
    p.number("calcium", "Calcium", "mmol/L", p.normal(2.24 + 0.018 * (albumin - 40), 0.1), 2, (1, 4.5))
    alt = p.number(
        "alt", "ALT", "U/L", p.skewed(22, 0.55, 0.13 * leak + 0.8 * p.shock + 0.15 * p.metabolic), 0, (0, 20000)
    )
    p.number("ast", "AST", "U/L", p.skewed(10 + 0.55 * alt, 0.3, 0.35 * leak), 0, (0, 20000))
    p.number("bilirubin", "Total bilirubin", "µmol/L", p.skewed(by(12.5, 15.5, 13), 0.43), 1, (0, 800))
    p.number("albumin", "Albumin", "g/L", albumin, 1, (8, 65))
    p.number("total_protein", "Total protein", "g/L", albumin + p.normal(27, 4), 1, (20, 130))


def lipids(p: Patients) -> None:
    ldl = p.skewed(p.by_diagnosis(2.8, 2.45, 2.6), 0.27, 0.18 * p["dyslipidaemia"] - 0.2 * p["coronary_disease"])
    hdl = p.skewed(1.06 + 0.15 * (p["sex"] == 2), 0.2, -0.09 * p.metabolic)
    triglycerides = p.skewed(1.35, 0.42, 0.25 * p.metabolic)
    total = p.normal(ldl + hdl + triglycerides / 2.2, 0.12)  # Friedewald's relation
    p.number("cholesterol", "Total cholesterol", "mmol/L", total, 2, (0.5, 30))
    p.number("triglycerides", "Triglycerides", "mmol/L", triglycerides, 2, (0.1, 60))
    p.number("hdl", "HDL cholesterol", "mmol/L", hdl, 2, (0.1, 5))
    p.number("ldl", "LDL cholesterol", "mmol/L", ldl, 2, (0.1, 20))


def blood_gas(p: Patients) -> None:
    lactate = p.number("lactate", "Lactate", "mmol/L", p.skewed(1.5, 0.38, 1.05 * p.shock), 1, (0.1, 30))
    bicarbonate = np.maximum(p.normal(25.2 - 0.9 * lactate, 1.7), 8)
    carbon_dioxide = np.maximum(p.normal(38.5 + 0.9 * (bicarbonate - 24) - 2.2 * p.hypoxia + 5 * p["copd"], 3), 16)
    p.number("ph", "Arterial pH", "", 6.1 + np.log10(bicarbonate / (0.0307 * carbon_dioxide)), 2, (6.5, 7.9))
    p.number("pao2", "PaO₂", "mmHg", p.skewed(88, 0.1, 0.042 * (p["spo2"] - 97)), 0, (15, 600))
    p.number("paco2", "PaCO₂", "mmHg", carbon_dioxide, 0, (8, 150))
    p.number("bicarbonate", "Bicarbonate", "mmol/L", bicarbonate, 1, (2, 60))


def leave_gaps(p: Patients) -> None:
    """A test is ordered for what the doctor sees, never for the diagnosis, which is not yet known."""
    p.blank("lactate ph pao2 paco2 bicarbonate", np.where(p["dyspnoea"] + p.shock > 0, 0.2, 0.5))
    p.blank("d_dimer fdp", p.by_picture(0.15, 0.05, 0.04))
    p.blank("arm_difference", p.by_picture(0.35, 0.15, 0.35))
    p.blank("fibrinogen prothrombin_time inr aptt thrombin_time", 0.04)
    p.blank("cholesterol triglycerides hdl ldl", 0.18)
    p.blank("alt ast bilirubin albumin total_protein ldh", 0.06)
    for name in ("bmi", "nt_probnp", "myoglobin", "crp", "fdp", "family_coronary", "nitrate_relief"):
        p.blank(name, 0.12)
    for name in ("troponin_i", "pain_score", "pain_character", "hours_since_onset", "smoking", "temperature", "spo2"):
        p.blank(name, 0.03)


def main(folder: Path = FOLDER) -> None:
    p = Patients()
    history(p)
    symptoms(p)
    examination(p)
    p.stage = "tests"
    leak = cardiac_markers(p)
    coagulation(p)
    blood_count(p)
    chemistry(p, leak)
    lipids(p)
    blood_gas(p)
    leave_gaps(p)
    p.stage = "afterwards"
    p.add(coded("diagnosis", "Diagnosis", DIAGNOSES, role="outcome"), p.diagnosis + 1)
    p.save("chest_pain", np.arange(p.size), None, folder)


if __name__ == "__main__":
    main()
