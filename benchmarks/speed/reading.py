"""Reading and checking a cohort, from its bytes to a Cohort with its findings: `python -m benchmarks.reading`."""

import io
import time

import numpy as np
import pandas as pd
import xlsxwriter

from cuckoo_triage.cohort.loading import load_cohort
from cuckoo_triage.reading.source import Upload

ROWS = 10_000


def hospital_table(rows: int) -> pd.DataFrame:
    """100 columns: an ID, 60 measurements, 25 flags, 13 worded categories and the outcome, with 5% missing."""
    rng = np.random.default_rng(0)
    outcome = (rng.random(rows) < 0.1).astype(int)
    columns = {f"test_{n}": np.round(rng.lognormal(3 + 0.1 * outcome, 0.6), n % 4) for n in range(60)}
    columns |= {f"sign_{n}": (rng.random(rows) < 0.2 + 0.1 * outcome).astype(float) for n in range(25)}
    columns |= {f"grade_{n}": rng.choice(["none", "mild", "moderate", "severe"], rows) for n in range(13)}
    predictors = pd.DataFrame(columns).mask(rng.random((rows, len(columns))) < 0.05)
    return pd.concat(
        [pd.Series(np.arange(rows), name="patient_id"), predictors, pd.Series(outcome, name="outcome")], axis=1
    )


def saved(table: pd.DataFrame, extension: str) -> Upload:
    if extension == "csv":
        return Upload("cohort.csv", table.to_csv(index=False).encode())
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"constant_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, table.columns)
        for number, row in enumerate(table.astype(object).where(table.notna(), None).to_numpy(), 1):
            sheet.write_row(number, 0, row)
    return Upload("cohort.xlsx", content.getvalue())


def seconds(upload: Upload, repeats: int) -> float:
    times = []
    for _repeat in range(repeats):
        start = time.perf_counter()
        load_cohort(upload, "outcome")
        times.append(time.perf_counter() - start)
    return float(np.median(times))


def main() -> None:
    for extension in ("csv", "xlsx"):
        small = seconds(saved(hospital_table(ROWS), extension), repeats=3)
        large = seconds(saved(hospital_table(10 * ROWS), extension), repeats=1)
        print(f"{extension}, {ROWS:,} x 100: {small:.2f} s (median of 3)")
        print(f"{extension}, {10 * ROWS:,} x 100: {large:.2f} s, {large / small:.1f} times")


if __name__ == "__main__":
    main()
