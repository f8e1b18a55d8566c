"""Text, pages and figures: displays results and computes none. Internal."""
