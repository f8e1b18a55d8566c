"""The engine: draws rows, fits members on threads and combines them. Internal."""
