"""Questions that take repeated runs to answer."""
