"""Numbers -> matplotlib Figure, and export at a physical size."""
