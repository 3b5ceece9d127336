"""The exact laws of estimators and of likelihood ratios."""
