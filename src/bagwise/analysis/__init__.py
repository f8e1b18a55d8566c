"""Statistics on arrays, with no knowledge of any learner. Internal."""
