"""The file endings that Foldwise offers to open, and what may separate cells in text."""

TEXT_SUFFIXES = (".csv", ".tsv", ".tab", ".txt", ".data", ".dat")
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
TYPED_SUFFIXES = (".parquet", ".pq", ".arff", ".sav", ".zsav", ".por", ".dta", ".sas7bdat", ".xpt")
DATA_SUFFIXES = TEXT_SUFFIXES + WORKBOOK_SUFFIXES + TYPED_SUFFIXES
SEPARATORS = {"\t": "tab", ";": "semicolon", "|": "vertical bar", ",": "comma", " ": "space"}
