"""What a Model goes by, and why it says what it does of one case. It needs only NumPy."""
