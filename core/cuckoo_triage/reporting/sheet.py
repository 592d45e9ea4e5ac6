"""A table with all that goes to print beside it."""

import pandas as pd
from msgspec import Struct


class Sheet(Struct, frozen=True):
    """Its words are already translated, and its figures already written out."""

    name: str  # the same in every language
    title: str
    caption: str
    frame: pd.DataFrame
    long: bool = False  # for looking things up in a spreadsheet, not for a document
