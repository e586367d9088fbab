"""The panels that pages lay out themselves."""
