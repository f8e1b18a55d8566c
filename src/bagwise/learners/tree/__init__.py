"""What the tree learners share: one node format, one predictor and one grower. Internal."""
