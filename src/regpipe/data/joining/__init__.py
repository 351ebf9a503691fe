"""Adding the columns of other files to the rows of the data file that they match."""
