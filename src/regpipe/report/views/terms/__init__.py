"""Phrases about products and powers, which the summary and the Results share."""
