all:
  hosts:
    app1.example.test:
      platform_version: "2.4"
