"""Generates instructions, with a label for every word, from the grammar in `data/wording`."""
