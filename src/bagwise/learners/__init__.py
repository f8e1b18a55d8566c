"""One file a learner, above the packages that they are built from."""
