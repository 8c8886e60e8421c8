"""Generation of the data set, and of every weight and data file that the package ships."""
