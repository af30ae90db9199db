file: play.yml
old: resolver_option.keys()[0]
new: (resolver_option.keys() | list)[0]
