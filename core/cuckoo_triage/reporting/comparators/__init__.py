"""What is shown of the model beside an existing score."""
