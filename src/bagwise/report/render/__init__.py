"""The media: terminal, page, LaTeX, CSV and figure style."""
