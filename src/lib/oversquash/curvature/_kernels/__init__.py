"""The compiled code behind the measures, for the CPU and for CUDA."""
