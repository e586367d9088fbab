"""Leaves that answer a bow, a wave, a held-out hand and applause."""
