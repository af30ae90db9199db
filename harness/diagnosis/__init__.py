def diagnose(trace, passing, base):
    return []
