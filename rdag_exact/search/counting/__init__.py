"""A census that counts the edge colourings of each frame without listing them."""
