"""Many learners on many data sets, resumably. Internal."""
