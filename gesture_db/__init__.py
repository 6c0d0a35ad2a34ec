"""What is stored: channels, recordings, takes, gestures, the project folder and file formats."""
