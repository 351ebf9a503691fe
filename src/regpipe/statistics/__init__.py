"""Numbers alone: nothing here knows of words or files."""
