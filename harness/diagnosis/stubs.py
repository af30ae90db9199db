def stub_behind(trace, task):
    return None
