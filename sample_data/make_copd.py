"""Simulates community screening for COPD: `python -m sample_data.make_copd`.

No value comes from a person. Exposures cause airflow obstruction, and obstruction causes symptoms. The
diagnosis is the usual one, FEV1/FVC below 0.70 after a bronchodilator. The file holds a screening blow
instead, which is less exact and can be low from asthma too. Nothing was adjusted to reach a figure of performance.
"""

from pathlib import Path

import numpy as np

from cuckoo_triage.arrays import Floats
from sample_data.sheet import FOLDER, Simulation, coded

CASES, OTHERS = 185, 1795
TOWN = 6000  # residents simulated, from whom those numbers are drawn


def exposures(p: Simulation) -> None:
    male = p.choice("sex", "Sex", ("male", "female"), (47, 53)) == 1
    age = p.number("age", "Age", "years", 40 + 48 * p.random.beta(1.5, 2.4, p.size), 0, (18, 110))
    p.number("height", "Height", "cm", p.normal(157 + 11 * male - 0.12 * (age - 55), 5.6), 0, (120, 220))
    p.number("bmi", "Body mass index", "kg/m²", p.skewed(24.2, 0.135), 1, (12, 70))
    rural = p.choice("residence", "Residence", ("urban", "rural"), (52, 48)) == 2
    schooling = np.where(rural[:, None], (55, 38, 7), (25, 48, 27))
    p.choice("education", "Education", ("primary or less", "secondary", "college"), schooling)
    habits = np.where(male[:, None], (32, 18, 50), (94, 2, 4))
    smoking = p.choice("smoking", "Smoking", ("never", "former", "current"), habits)
    packs = (smoking > 1) * (age - 20) * np.where(smoking == 2, 0.6, 1) * np.minimum(p.skewed(0.7, 0.55), 2.5)
    p.number("pack_years", "Smoking history", "pack-years", packs, 0, (0, 250))
    p.finding("passive_smoking", "Smoker in the household", 0.42, 0.4 * ~male)
    p.finding("biomass_fuel", "Cooks or heats with coal or biomass", np.where(rural, 0.58, 0.12))
    p.finding("poor_ventilation", "Kitchen without ventilation", 0.15, 1.2 * p["biomass_fuel"])
    p.finding("occupational_dust", "Dust or fumes at work", 0.17, 0.7 * male - 0.5 * (p["education"] - 2))
    p.choice("exercise", "Exercise", ("seldom", "weekly", "daily"), (50, 28, 22))
    family = p.finding("family_respiratory", "Family history of respiratory disease", 0.17)
    p.finding("childhood_infections", "Severe chest infections in childhood", 0.07, 0.4 * rural)
    p.finding("asthma", "Asthma", 0.035, 0.9 * family)
    p.finding("tuberculosis", "Previous tuberculosis", 0.03, 0.03 * (age - 55))


def obstruction(p: Simulation) -> Floats:
    """FEV1/FVC after a bronchodilator. People differ widely in how much the same exposure harms them."""
    smoke = p["biomass_fuel"] * (1 + p["poor_ventilation"]) + 0.4 * p["passive_smoking"] + p["occupational_dust"]
    past = 2 * p["childhood_infections"] + 3 * p["asthma"] + 2.5 * p["tuberculosis"] + p["family_respiratory"]
    harm = (0.001 * p["pack_years"] + 0.008 * (smoke + past)) * p.skewed(0.8, 0.85)
    ratio = p.normal(0.815 - 0.0017 * (p["age"] - 55) + 0.0015 * (p["bmi"] - 24) - harm, 0.042)
    return np.clip(ratio, 0.32, 0.95)


def symptoms(p: Simulation, ratio: Floats) -> None:
    """Mild disease is often silent, and many smokers without it cough."""
    severity = np.maximum(0.75 - ratio, 0) / 0.1
    irritation = p.normal(0.7 * (p["smoking"] == 3) + 0.4 * p["occupational_dust"] + 0.8 * severity, 1)
    cough = p.finding("chronic_cough", "Chronic cough", 0.06, irritation)
    sputum = p.finding("sputum", "Chronic sputum", 0.05, irritation + 1.2 * cough)
    p.finding("chronic_bronchitis", "Told of chronic bronchitis", 0.02, 0.6 * severity + 2.2 * cough * sputum)
    wheeze = p.finding("wheeze", "Wheeze", 0.04, 0.9 * severity + 2.6 * p["asthma"])
    p.finding("chest_tightness", "Chest tightness", 0.10, 0.5 * severity + wheeze)
    p.finding("frequent_colds", "Three or more chest infections a year", 0.08, 0.5 * irritation)
    effort = p.normal(0.7 * severity + 0.025 * (p["age"] - 55) + 0.05 * (p["bmi"] - 24), 1)
    grades = ("on hard exercise only", "when hurrying", "walks slower than peers", "stops after 100 m", "when dressing")
    p.add(coded("breathlessness", "Breathlessness (mMRC)", grades, first=0), np.digitize(effort, (0.9, 1.9, 2.8, 3.8)))


def spirometry(p: Simulation, ratio: Floats) -> None:
    expected = 0.046 * p["height"] - 0.024 * p["age"] - 2.95 + 0.42 * (p["sex"] == 1)
    capacity = p.skewed(expected, 0.13, -0.7 * np.maximum(0.7 - ratio, 0))
    first_second = capacity * (ratio - np.abs(p.normal(0, 0.025 + 0.07 * p["asthma"])))
    # A blow that ends early understates the capacity, and so hides obstruction.
    fvc = p.number("fvc", "FVC", "L", p.skewed(capacity, 0.05, -0.12 * p.chance(0.2)), 2, (0.3, 9))
    p.number("fev1", "FEV1", "L", np.minimum(p.skewed(first_second, 0.05), 0.99 * fvc), 2, (0.2, 8))


def main(folder: Path = FOLDER) -> None:
    p = Simulation(TOWN, seed=2)
    exposures(p)
    ratio = obstruction(p)
    symptoms(p, ratio)
    p.stage = "tests"
    spirometry(p, ratio)
    p.blank("fvc fev1", 0.03 + 0.06 * (p["age"] >= 75))
    p.blank("pack_years", 0.08 * (p["smoking"] > 1))
    for name in ("bmi", "childhood_infections", "family_respiratory", "occupational_dust", "exercise"):
        p.blank(name, 0.03)
    p.stage = "afterwards"
    ill = p.add(coded("copd", "COPD", ("no COPD", "COPD"), first=0, role="outcome"), ratio < 0.7)
    rows = np.concatenate([np.flatnonzero(ill)[:CASES], np.flatnonzero(ill == 0)[:OTHERS]])
    p.save("copd", p.random.permutation(rows), "1", folder)


if __name__ == "__main__":
    main()
