"""Making a fitted ensemble smaller, with rows that it was not trained on."""
