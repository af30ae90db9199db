all:
  hosts:
    app1.example.test:
      quota_json: "{{ lookup('file', 'quota.json') }}"
