file: action_plugins/upper_names.py
old: type(names) is not list
new: not isinstance(names, list)
