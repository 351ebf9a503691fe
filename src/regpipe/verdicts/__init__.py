"""Judgements of the numbers, by stated cut-offs."""
