"""The diagnostics of a least-squares fit."""
