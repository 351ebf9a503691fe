"""The parts of the Results section."""
