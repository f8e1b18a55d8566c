"""The papers' experiments, each with its protocol, claims, page and figures."""
