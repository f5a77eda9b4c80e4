"""Reading and writing files of text pairs."""
