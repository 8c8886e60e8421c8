"""Small-step position-based cloth, in Warp kernels that serve both CPU and CUDA."""
