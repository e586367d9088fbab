"""The folder from which `usher_probe` installs alone. Usher's wheel has it as a top-level module too."""
