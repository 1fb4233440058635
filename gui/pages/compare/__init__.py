"""Views of a run, which the pages share: verdict, table, charts and their exports."""
