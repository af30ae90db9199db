file: library/list_headers.py
old: '{"required"'
new: '{"type": "dict", "required"'
