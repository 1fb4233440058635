"""How rows depend on each other: as copies, as blends, by their subject, or through time."""
