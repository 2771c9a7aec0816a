"""`report`: several systems on the same samples, compared and taken apart."""
