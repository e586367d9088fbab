"""Helping by minimising prediction error, after Baraglia, Nagai and Asada (2016)."""
