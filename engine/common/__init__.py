"""What every layer shares: errors, wording, tables and safe file writing."""
