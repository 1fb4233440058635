"""Turns files into Datasets: readers give cells, layout finds the table, and cells get kinds."""
