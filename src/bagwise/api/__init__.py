"""The public workflows: they take frames, and return records that can display themselves."""
