"""Plotly figures, as the JSON that plotly.js draws."""
