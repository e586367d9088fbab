"""Finding and following people with MediaPipe's models, and judging whether they want the desk."""
