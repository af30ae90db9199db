"""What the probe saw of one run: typed events, and the way from a value back to its source line."""
