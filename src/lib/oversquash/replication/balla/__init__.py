"""Balla (2023): the values that the paper quotes, our tables, and the claims that compare the two."""
