"""What a model can ask the program to do."""
