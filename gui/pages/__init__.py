"""The right side: Data, Compare, Explain and Predict, one page for each question."""
