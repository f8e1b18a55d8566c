"""The learners, one in each file. The subpackages hold the parts that they are built from."""
