"""Preprocessing, cost estimates and text formatting that several learners share."""
