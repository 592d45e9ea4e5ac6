"""How a figure goes on paper."""

from typing import Literal

from msgspec import Struct

Format = Literal["png", "tiff", "svg", "pdf"]
MEDIA_TYPES = {"png": "image/png", "tiff": "image/tiff", "svg": "image/svg+xml", "pdf": "application/pdf"}
VECTORS = ("svg", "pdf")
WIDTHS_MM = {"single": 89, "double": 183}  # the columns of most journals
DPIS = (300, 600)


class PrintStyle(Struct, frozen=True):
    format: Format = "png"
    dpi: int = 300  # of PNG and TIFF; SVG and PDF are vectors
    width: Literal["single", "double"] = "double"
    greyscale: bool = False
