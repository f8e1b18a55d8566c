"""Whether to bag, which learner and how many members. Internal."""
