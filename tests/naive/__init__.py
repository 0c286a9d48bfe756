"""A slow, plain twin of each kernel, written from its formula."""
