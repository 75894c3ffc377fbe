"""The kinds of statement that a kernel is made of. `table.py` lists them."""
