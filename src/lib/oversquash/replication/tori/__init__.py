"""Tori et al. (2024): the values that they print, our tables, and the claims that compare the two."""
