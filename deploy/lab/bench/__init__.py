"""Timings. Each module has `figures(data)`, where `data` is the folder of real recordings, if there is one."""
