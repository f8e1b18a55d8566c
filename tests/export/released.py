"""Model files that every later release must load, with what they predicted when written.

These are the first ones, with rows that are hard to predict. tests/released has the later ones.
"""

from pathlib import Path

FOLDER = Path(__file__).parent / "models"
