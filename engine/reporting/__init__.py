"""Puts results into sentences, tables, charts, reports, slides and workbooks."""
