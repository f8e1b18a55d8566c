"""The workflows, each from a table or a model to its one result. Internal."""
