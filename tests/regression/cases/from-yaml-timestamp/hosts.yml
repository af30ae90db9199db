all:
  hosts:
    app1.example.test:
      manifest_text: |
        kind: Lease
        metadata:
          renewed: 2021-03-04T05:06:07Z
