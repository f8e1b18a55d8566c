"""The searches and optimisers behind the svm, knn and the decision table."""
