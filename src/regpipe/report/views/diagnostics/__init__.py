"""The parts of the Diagnostics section."""
