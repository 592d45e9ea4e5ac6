"""The report: its contents, its formats and its zip."""
