"""The right side: verdict, table and tabs."""
