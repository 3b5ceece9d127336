"""Standard errors, confidence intervals, and the table of a fit that shows them."""
