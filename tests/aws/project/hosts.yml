all:
  hosts:
    deployer:
      ansible_connection: local
      ansible_python_interpreter: "{{ ansible_playbook_python }}"
      web_containers:
        - name: web
          image: nginx:1.19
          memory: 128
          portMappings:
            - containerPort: 80
      web_load_balancers:
        - loadBalancerName: front
          containerName: web
          containerPort: 80
