"""The window. It gathers settings and shows results; the engine decides."""
