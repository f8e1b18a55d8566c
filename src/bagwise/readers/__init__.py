"""From files and data set names to data frames. Internal."""
