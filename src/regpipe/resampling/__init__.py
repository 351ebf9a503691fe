"""How well a fit holds in other samples."""
