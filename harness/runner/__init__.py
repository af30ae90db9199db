"""Runs cases on real releases: one cell, cold or warm, and many in parallel."""
