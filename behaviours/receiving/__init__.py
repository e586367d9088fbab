"""Leaves that greet a visitor and see them through their visit."""
