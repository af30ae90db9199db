all:
  hosts:
    app1.example.test:
      ssh_options:
        root_login:
          line: PermitRootLogin no
        banner:
          line: Banner none
