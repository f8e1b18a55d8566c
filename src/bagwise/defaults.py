"""The defaults that the functions and the commands share."""

WITHIN = 0.005
METRIC = "error"
NUMERIC_WITHIN = 0.01  # A share of the best loss.
NUMERIC_METRIC = "rmse"
COVERAGE = 0.9
TASK = "auto"
SCHEME = "bagging"
COMBINE = "average"
EFFORT = "normal"
LEARNER = "tree"
VALIDATION = "auto"
POOL = 50
SEED = 0
ALL_CORES = -1

STUDY_MEMBERS = 10
STUDY_CV = "10x10"
T_TEST = "corrected"
POST_HOC = "nemenyi"
