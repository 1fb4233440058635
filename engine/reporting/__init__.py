"""What is saved: project, model, predictions, report, workbook."""
