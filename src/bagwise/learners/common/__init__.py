"""What several learners do to their rows and columns, and how they print conditions."""
