"""Training, studies, benchmarks, soak runs and their harnesses. Only the command line imports this."""
