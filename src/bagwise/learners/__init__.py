"""Algorithms that turn draws into fitted members. Internal."""
