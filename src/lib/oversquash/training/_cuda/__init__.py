"""The compiled trainer for NVIDIA GPUs."""
