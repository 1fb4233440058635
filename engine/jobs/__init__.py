"""The process pool: submit, progress, kill. It knows nothing of learning."""
