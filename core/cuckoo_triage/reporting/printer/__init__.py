"""Draws the product's Plotly figures with Matplotlib, which needs no browser. `paper` is the way in."""
