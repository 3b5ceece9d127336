"""The census and the tables of thresholds."""
