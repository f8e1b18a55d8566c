"""What learners do to their columns before they learn."""
