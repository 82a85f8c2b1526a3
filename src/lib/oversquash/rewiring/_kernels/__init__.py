"""The compiled code behind SDRF, and a graph that kernels can edit."""
