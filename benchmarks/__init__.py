"""Speed, memory and detection quality, beside the stock pipeline. Run with `make bench`."""
