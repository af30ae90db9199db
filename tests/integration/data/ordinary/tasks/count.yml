- name: Add a line
  shell: echo x >> {{ base }}/counter && wc -l < {{ base }}/counter
  register: counter
- name: Keep the count
  set_fact:
    counts: "{{ counts | default([]) + [counter.stdout | trim] }}"
