"""What was fitted, saved or exported."""
