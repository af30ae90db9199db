"""The public Python API. Import its names from `harness`; these modules may move."""
