"""Evacuations: staff's orders, the wardens' message, and the list that they tick off."""
