"""The model beside a score that is already in use, or a clinician's rating."""
