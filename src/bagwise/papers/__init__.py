"""The papers' experiments, one package each.

In each, `protocol` runs the experiment and `claims` marks the paper's claims against the results.
`page.reproduce` calls both, and adds the figures and tables.
"""
