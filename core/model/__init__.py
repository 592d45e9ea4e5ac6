"""The finished model as plain data: prediction, triage bands, explanations and its file."""
