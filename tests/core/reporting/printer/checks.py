"""What a reader would notice on a printed page."""

import itertools

from matplotlib.text import Text


def lettering(page):
    """Every text that is really drawn, with its box in pixels."""
    drawn = {}
    for text in page.findobj(Text):
        text.draw = lambda renderer, text=text: (type(text).draw(text, renderer), drawn.setdefault(id(text), text))
    page.draw_without_rendering()
    return [(text, Text.get_window_extent(text)) for text in drawn.values() if text.get_visible() and text.get_text()]


def faults(page):
    """Texts that leave the page or lie on one another."""
    texts, sheet = lettering(page), page.bbox.padded(1)
    clipped = [text.get_text() for text, box in texts if not (sheet.contains(*box.p0) and sheet.contains(*box.p1))]
    square = [(text, box.padded(-page.dpi / 100)) for text, box in texts if text.get_rotation() % 90 == 0]
    pairs = itertools.combinations(square, 2)
    return clipped + [(a.get_text(), b.get_text()) for (a, one), (b, other) in pairs if one.overlaps(other)]
