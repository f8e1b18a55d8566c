"""The searches and optimisers behind svm, logistic, knn and the decision table."""
