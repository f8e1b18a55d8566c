"""The papers' experiments, one package each.

A package's `reproduce` joins its parts: `protocol` runs the experiment, `claims` marks the
paper's claims against the results, and `page` and `figures` show them.
"""
