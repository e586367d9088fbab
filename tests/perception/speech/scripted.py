"""A recogniser whose opinions are given, for testing what is made of them."""

import math
import re


class Opinion:
    def __init__(self, scores):
        self.scores = {scores: -0.1} if isinstance(scores, str) else scores

    def best(self, characters=None, width=3, shortest=0):
        fitting = (text for text in self.scores if not characters or re.fullmatch(f"[{characters}]+", text))
        return sorted(((self.scores[text], text) for text in fitting if len(text) >= 2 * shortest), reverse=True)

    def likelihood(self, text, floor=-math.inf):
        return self.scores.get(text, -40.0)
