"""The jobs, as functions of plain arguments. `cli` parses the command line and calls them."""
