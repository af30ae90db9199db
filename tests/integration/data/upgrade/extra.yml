- name: Inside the include
  debug: {msg: inside}
