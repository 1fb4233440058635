"""The Compare page: which classifier, and how good is it? Other pages share its views."""
