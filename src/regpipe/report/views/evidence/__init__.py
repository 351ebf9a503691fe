"""For each check, the figures that decided its verdict, as a cell of a table shows them."""
