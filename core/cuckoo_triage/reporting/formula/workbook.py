"""A readable model as a workbook whose formulas look up and add its tables."""

import io
from typing import Any

from xlsxwriter import Workbook
from xlsxwriter.utility import xl_range_abs, xl_rowcol_to_cell

from cuckoo_triage.language import _
from cuckoo_triage.model.equation import equation_of
from cuckoo_triage.model.file import ModelFile
from cuckoo_triage.reporting.formula.items import score_names
from cuckoo_triage.reporting.formula.lookup import (
    Field,
    Lookup,
    extreme_notice,
    implausible_notice,
    lookup_of,
    small_print,
)
from cuckoo_triage.reporting.patient.papers import simulated_notice
from cuckoo_triage.reporting.tables.spreadsheets import write_cell

TITLE, VALUE, NOTE, ADDED = range(4)  # the columns of the form; each further score has one more
PLACE, STATE = range(2)  # those of the working, in which each field has the same row as on the form
KNOWN, EXTREME, EMPTY, REFUSED = range(4)
FIRST = 3  # the row of the first field


def workbook(file: ModelFile) -> bytes:
    lookup, content = lookup_of(file.model), io.BytesIO()
    alone = _("Points") if lookup.in_points else _("Log odds")
    with Workbook(content, {"in_memory": True}) as book:
        sheets = _Sheets(book, lookup)
        sheets.heading(file, score_names(file.model.outcome, equation_of(file.model), alone))
        for place, field in enumerate(lookup.fields):
            sheets.field(FIRST + place, field)
        end = sheets.answers(FIRST + len(lookup.fields))
        for row, line in enumerate(small_print(file), end + 1):
            sheets.form.merge_range(row, TITLE, row, ADDED, "", sheets.wrapped)
            write_cell(sheets.form, row, TITLE, line, sheets.wrapped)
            sheets.form.set_row(row, 16 * (len(line.encode()) // 110 + 1))
    return content.getvalue()


class _Sheets:
    """Every text stands in a cell, and none in a formula. Until all is filled in, each formula gives ""."""

    def __init__(self, book: Any, lookup: Lookup) -> None:
        self.lookup, self.scores, self.used = lookup, len(lookup.alarm), 0
        self.form, self.tables, self.working = (
            book.add_worksheet(name) for name in (_("Patient"), _("Tables"), _("Working"))
        )
        self.bold, self.share = book.add_format({"bold": True}), book.add_format({"bold": True, "num_format": "0.0%"})
        self.wrapped = book.add_format({"text_wrap": True, "valign": "top"})
        self.entry = book.add_format({"locked": False, "bg_color": "#FFF8DC", "border": 1, "align": "right"})
        self.added = book.add_format({"num_format": "0" if lookup.in_points else "0.000"})
        for column, width in ((TITLE, 40), (VALUE, 22), (NOTE, 40), (ADDED, 14)):
            self.form.set_column(column, column + (self.scores - 1) * (column == ADDED), width)
        self.form.fit_to_pages(1, 0)
        for sheet in (self.form, self.tables, self.working):
            sheet.protect("", {"format_columns": True, "format_rows": True})  # against slips; there is no password

    def heading(self, file: ModelFile, scores: list[str]) -> None:
        write_cell(self.form, 0, TITLE, file.name, self.bold)
        write_cell(self.form, 1, TITLE, simulated_notice(file.model), self.bold)
        for column, text in enumerate([_("Predictor"), _("Value"), _("Note"), *scores]):
            write_cell(self.form, FIRST - 1, column, text, self.bold)

    def stored(self, rows: list[list[Any]]) -> list[str]:
        """Adds a table, and gives the range of each of its columns."""
        first, self.used = self.used, self.used + len(rows) + 1
        for row, cells in enumerate(rows, first):
            for column, cell in enumerate(cells):
                write_cell(self.tables, row, column, cell)
        return [f"'{self.tables.name}'!{xl_range_abs(first, c, self.used - 2, c)}" for c in range(len(rows[0]))]

    def field(self, row: int, field: Field) -> None:
        write_cell(self.form, row, TITLE, field.title, self.wrapped)
        self.form.write_blank(row, VALUE, None, self.entry)
        value, place, state = _at(self.form, row, VALUE), _at(self.working, row, PLACE), _at(self.working, row, STATE)
        fault = implausible_notice(field) if field.starts else _("Choose from the list.")
        _title, *notes = self.stored([[field.title, extreme_notice(), _("Fill this in."), fault]])
        found, added = "0", ['""'] * self.scores
        judged = str(REFUSED)
        if field.starts:
            judged, added = self._number(field, value)
        if field.labels:
            labels, *columns = self.stored(
                [[label, *own] for label, own in zip(field.labels, field.chosen, strict=True)]
            )
            # MATCH would take * and ? in a label for wildcards.
            found = f'SUMPRODUCT(MAX(({labels}={value}&"")*(ROW({labels})-MIN(ROW({labels}))+1)))'
            added = [f"IF({place}>0,INDEX({column},{place}),{own})" for column, own in zip(columns, added, strict=True)]
            self.form.data_validation(
                row, VALUE, row, VALUE, {"validate": "list", "source": f"={labels}", "show_error": not field.starts}
            )
        self.working.write_formula(row, PLACE, found, None, 0)
        self.working.write_formula(row, STATE, f'IF({value}="",{EMPTY},IF({place}>0,{KNOWN},{judged}))', None, "")
        self.form.write_formula(row, NOTE, f'CHOOSE({state}+1,"",{",".join(notes)})', self.wrapped, "")
        for score, formula in enumerate(added):
            self.form.write_formula(row, ADDED + score, f'IF({state}<{EMPTY},{formula},"")', self.added, "")

    def _number(self, field: Field, value: str) -> tuple[str, list[str]]:
        rows = zip(field.starts, field.added, field.slopes, strict=True)
        starts, *columns = self.stored([[start, *own, *slopes] for start, own, slopes in rows])
        low, high, least, most, *codes = self.stored([[*field.plausible, *field.usual, *field.missing_codes]])
        judged = (
            f"IF(OR({value}<{low},{value}>{high}),{REFUSED},IF(OR({value}<{least},{value}>{most}),{EXTREME},{KNOWN}))"
        )
        if codes:
            judged = f"IF(OR({','.join(f'{value}={code}' for code in codes)}),{EMPTY},{judged})"
        added = [
            f"LOOKUP({value},{starts},{own})+LOOKUP({value},{starts},{slope})*({value}-LOOKUP({value},{starts}))"
            for own, slope in zip(columns, columns[self.scores :], strict=False)
        ]
        return f"IF(ISNUMBER({value}),{judged},{REFUSED})", added

    def answers(self, row: int) -> int:
        """Gives the row after them."""
        lookup, worst = self.lookup, f"MAX('{self.working.name}'!{xl_range_abs(FIRST, STATE, row - 1, STATE)})"

        def once_filled(sheet: Any, at: int, column: int, formula: str, look: Any = None) -> str:
            sheet.write_formula(at, column, f'IF({worst}<{EMPTY},{formula},"")', look, "")
            return _at(sheet, at, column)

        write_cell(self.form, row, TITLE, _("Total"), self.bold)
        totals = [
            once_filled(self.form, row, column, f"SUM({xl_range_abs(FIRST, column, row - 1, column)})", self.added)
            for column in range(ADDED, ADDED + self.scores)
        ]
        odds = []
        for index, (intercept, slopes) in enumerate(zip(lookup.intercepts, lookup.slopes, strict=True)):
            base, *weights = self.stored([[intercept, *slopes]])
            terms = "+".join(f"{weight}*{total}" for weight, total in zip(weights, totals, strict=True))
            odds.append(once_filled(self.working, row + 1 + index, PLACE, f"EXP({base}+{terms})"))
        low, middle, high = self.stored([lookup.bands])
        doubts, risks = [f"{worst}={EXTREME}"], []
        for at, concern in enumerate(lookup.concerns, row + 2):
            write_cell(self.form, at, TITLE, _("Risk: {event}", event=concern.title), self.bold)
            share = f"({'+'.join(odds[index] for index in concern.classes)})/({'+'.join(odds)})"
            risks.append(risk := once_filled(self.form, at, VALUE, share, self.share))
            lower, upper = self.stored([[concern.lower, concern.upper]])
            band = f"IF({risk}>{upper},{high},IF(OR({risk}>={lower},{','.join(doubts)}),{middle},{low}))"
            once_filled(self.form, at, NOTE, band, self.bold)
            doubts += [f"{risk}>{upper}"] * bool(lookup.levels)
        row += 2 + len(risks)
        if lookup.levels:
            (levels,), (enough,) = self.stored([[name] for name in lookup.levels]), self.stored([[lookup.enough]])
            write_cell(self.form, row, TITLE, _("Level"), self.bold)
            place = "+".join(f"({risk}<{enough})" for risk in risks)
            once_filled(self.form, row, VALUE, f"INDEX({levels},1+{place})", self.bold)
        return row + bool(lookup.levels)


def _at(sheet: Any, row: int, column: int) -> str:
    return f"'{sheet.name}'!{xl_rowcol_to_cell(row, column, True, True)}"
