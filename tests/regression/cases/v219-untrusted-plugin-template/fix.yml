file: action_plugins/report_format.py
old: '"{{ report_options }}"'
new: task_vars["report_options"]
