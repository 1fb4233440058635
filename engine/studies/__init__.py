"""Whatever refits on request."""
