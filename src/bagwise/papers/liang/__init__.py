"""Liang, Zhu and Zhang (2011): twelve learners, single and bagged, on 48 data sets."""
