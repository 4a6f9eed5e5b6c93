"""A coffee shop with simulated customers, after the personalized-decoder paper."""
