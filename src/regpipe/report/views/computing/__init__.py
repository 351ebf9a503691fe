"""How computed variables were made, for the Method and for the appendix on exclusions."""
