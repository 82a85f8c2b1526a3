"""The compiled trainer for the CPU."""
