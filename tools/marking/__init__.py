"""Marking one submission: whose cell is whose, what runs, what it earns, and what a reader must see."""
