"""Training in plain PyTorch: one loop, and the GCN back end that is built on it."""
