"""A model for people who lack Foldwise: an Excel calculator, a web page, or a SQL query."""
