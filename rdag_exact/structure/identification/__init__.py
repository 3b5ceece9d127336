"""Which parameters of a path diagram its covariance matrix determines."""
