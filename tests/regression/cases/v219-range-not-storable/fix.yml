file: hosts.yml
old: (worker_count) }}
new: (worker_count) | list }}
