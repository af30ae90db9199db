"""Projects in which faults wait, among look-alikes. Their traces are those of forced runs.

A line at fault ends in `<<< rule, trigger`. No other line may be reported.
"""

import textwrap

from tests.scenarios.scenario import HERE, V2_18, V2_22, Scenario

TASKS, DEFAULTS = "roles/app/tasks/main.yml", "roles/app/defaults/main.yml"
_PLAY = "- {hosts: all, gather_facts: false, roles: [app]}"


class ForcedRole(Scenario):
    """A play of the role `app`. `faults` holds `(file, line, rule, trigger)` for each mark."""

    def __init__(self, name, files, releases=(V2_22,)):
        self.faults, unmarked = set(), {"play.yml": _PLAY}
        for file, text in files.items():
            lines = [line.partition(HERE) for line in textwrap.dedent(text).strip().split("\n")]
            unmarked[file] = "\n".join(code for code, _, _ in lines)
            for number, (_, _, mark) in enumerate(lines, 1):
                if mark:
                    rule, _, trigger = mark.strip().partition(", ")
                    self.faults.add((file, number, rule, trigger))
        options = {"force": True, "modules": "stub", "salvages": True}
        super().__init__(name, files=unmarked, releases=releases, options=options)


BREAKAGES = ForcedRole(
    "latent breakages",
    {
        DEFAULTS: """
            tls: false
            mode: plain
            workers: 2
            port: "80"
            pattern: "("
            server: {host: a, limits: {files: 9}}
            extras: {}
            peers: []
            leader: nobody
            checks: [{name: cpu}, {name: disk, options: [a]}]
            log_dir: "{{ log_dir | default('/var/log') }}"  <<< failing-expression, tls=True
            """,
        TASKS: """
            - debug: {msg: "{{ port | }}"}  <<< template-syntax, tls=True
              when: tls | bool
            - debug: {msg: "{{ mode | uper }}"}  <<< unknown-plugin, mode='fancy'
              when: mode == 'fancy'
            - debug: {msg: "{{ port + 1 }}"}  <<< wrong-type, workers=5
              when: workers > 4
            - debug: {msg: "{{ server.hots }}"}  <<< missing-key, tls=True
              when: tls
            - debug: {msg: "{{ server.files }}"}  <<< missing-key, peers=['example']
              when: peers | length > 0
            - debug: {msg: "{{ mode | regex_search(pattern) }}"}  <<< failing-expression, tls=True
              when: tls
            - template: {src: app.conf.j2, dest: /etc/app.conf}
            - {command: echo, loop: [1], register: echoes}
            - debug: {msg: "{{ echoes.stdout }}"}  <<< missing-key, tls=True
              when: tls
            - {debug: {msg: "{{ log_dir }}"}, when: tls}
            - debug: {msg: "{{ lookup('evn', 'HOME') }}"}  <<< unknown-plugin
            - {include_tasks: gone.yml, when: tls}  <<< failing-expression
            - {command: date, always_run: true}  <<< failing-expression
            - {debug: {msg: "{{ port } {{ mode }}"}, no_log: true}  <<< template-syntax
            - template: {src: "mode-{{ mode }}.j2", dest: /etc/app.mode}
            # Look-alikes
            - setup:
            - {debug: {msg: "{{ ansible_interfaces[0].name }}"}, when: tls}
            - {debug: {msg: "{{ port + 1 }}"}, when: port is number}
            - {debug: {msg: "{{ port + 1 }}"}, when: tls, ignore_errors: true}
            - {debug: {msg: "{{ server.user }}"}, when: server.user is defined}
            - {debug: {msg: "{{ extras.user }} {{ peers[0] }}"}, when: tls}
            - {debug: {msg: "{{ mode | acme.tools.shout }}"}, when: tls}
            - {debug: {msg: !unsafe "{{ port | }}"}, when: tls}
            - {debug: {msg: "{{ hostvars[leader].zone }}"}, when: tls}
            """,
        "roles/app/templates/mode-plain.j2": "plain",
        "roles/app/templates/mode-solo.j2": """
            tls {{ 'on' if tls else 'off }}  <<< template-syntax, mode='solo'
            log {{ 'on' if tls else 'off' }}
            """,
        "roles/app/templates/mode-ha.j2": "{% if tls %}{% endfi %}  <<< template-syntax, mode='ha'",
        "roles/app/templates/app.conf.j2": """
            host {{ server.host }}
            {% if mode in ['mirror'] %}
            next {{ port - 1 }}  <<< wrong-type, mode='mirror'
            {% endif %}
            {% for item in checks %}
            {% if item.options is defined and item.options is iterable %}
            {% for option in item.options %}{{ option }}{% endfor %}
            {% endif %}
            {% endfor %}
            """,
    },
    releases=(V2_18, V2_22),
)

ABSENCES = ForcedRole(
    "latent absences",
    {
        DEFAULTS: """
            rebuild: true
            flavor: full
            features: [web]
            strict: true
            """,
        "roles/app/vars/full.yml": "package: app-full",
        "roles/app/vars/slim.yml": "package: app-slim\nstripped: true",
        "roles/app/tasks/set-up-full.yml": "- debug: {msg: full}",
        "roles/app/tasks/set-up-slim.yml": """
            - debug: {msg: "{{ build.cmd }}"}  <<< skipped-result, flavor='slim' and rebuild=False
            """,
        "roles/app/tasks/by-hand.yml": """
            - {wait_for: {port: 80}, register: wait}
            - debug: {msg: "{{ wait.elapsed }}"}  <<< skipped-result, ansible_check_mode=True
            - debug: {msg: "{{ build.stderr }}"}
            """,
        "roles/app/handlers/main.yml": """
            - name: restart
              debug: {msg: "{{ build.rc }}"}  <<< skipped-result, rebuild=False
            """,
        TASKS: """
            - {command: make, register: build, when: rebuild, check_mode: false}
            - debug: {msg: "{{ build.stdout }}"}  <<< skipped-result, rebuild=False
            - {command: version, register: tag, notify: restart}
            - debug: {msg: "{{ tag.stdout_lines[0] }}"}  <<< skipped-result, ansible_check_mode=True
            - uri: {url: "http://localhost/"}
              register: page
              until: page.status == 200  <<< skipped-result, ansible_check_mode=True
            - command: status
              register: state
              until: "'up' in state.stdout"  <<< skipped-result, ansible_check_mode=True
            - {set_fact: {root: /srv}, when: "'web' in features"}
            - debug: {msg: "{{ root }}"}  <<< maybe-undefined, features=[]
            - debug: {msg: "{{ late }}"}  <<< maybe-undefined
            - set_fact: {late: 1}
            - include_vars: "{{ flavor }}.yml"
            - debug: {msg: "{{ package }} {{ stripped }}"}  <<< maybe-undefined
            - {stat: {path: /etc/app}, register: folder}
            - {set_fact: {found: true}, when: folder.stat.exists}
            - debug: {msg: "{{ found }}"}  <<< maybe-undefined, folder.stat.exists=False
            - debug: {msg: "{{ folder.stat.mode }}"}  <<< missing-key, folder.stat.exists=False
            - set_fact: {number: "{{ tag.stdout }}"}
            - debug: {msg: "{{ number.split()[1] }}"}  <<< skipped-result, ansible_check_mode=True
            - {slurp: {src: /etc/key}, register: key, when: not ansible_check_mode}
            - debug: {msg: "{{ key.content }}"}  <<< skipped-result, ansible_check_mode=True
              when: key is succeeded
            - {stat: {path: "{{ item }}"}, loop: [a, b], register: parts, when: rebuild}
            - debug: {msg: "{{ item.stat }}"}  <<< skipped-result, rebuild=False
              loop: "{{ parts.results }}"
            - include_tasks: "set-up-{{ flavor }}.yml"
            - debug: {msg: "{{ hostvars[inventory_hostname].flavor }}"}  <<< maybe-undefined
            # Look-alikes
            - {debug: {msg: "{{ build.stdout }}"}, when: rebuild}
            - {debug: {msg: "{{ build.stdout }}"}, when: build is not skipped}
            - {debug: {msg: "{{ build.stdout }}"}, when: build is changed and rebuild | bool}
            - debug: {msg: "{{ build.stdout | default('') }} {{ root if root is defined else 0 }}"}
            - {debug: {msg: "{{ folder.stat.mode }}"}, when: folder.stat.exists}
            - {debug: {msg: "{{ item.stat }}"}, loop: "{{ parts.results }}", when: rebuild}
            - {debug: {msg: "{{ item }}"}, loop: "{{ build.stdout_lines }}", when: rebuild and item}
            - debug: {msg: "{{ tag.stdout | trim }} {{ tag.failed }} {{ tag.cmd }}"}
            - getent: {database: group}
            - {set_fact: {owner: adm}, when: getent_group is defined}
            - debug: {msg: "{{ owner }}"}
            - {fail: {msg: It has no root.}, when: root | length == 0}
            - {command: status, register: state, until: state.rc == 0}
            - {command: status, register: state, until: "state is skipped or 'up' in state.stdout"}
            - set_fact: wanted=false
            - {debug: {msg: "{{ build.stdout }}"}, when: wanted | bool}
            - {debug: {msg: "{{ build.stdout }}"}, when: wanted == true or wanted != false}
            - {set_fact: {size: 1}, when: flavor == 'slim'}
            - {set_fact: {size: 2}, when: not flavor == 'slim'}
            - debug: {msg: "{{ size }}"}
            - assert: {that: strict}
            - {set_fact: {level: 1}, when: strict}
            - debug: {msg: "{{ level }}"}
            """,
    },
)

SPELLINGS = ForcedRole(
    "latent spellings",
    {
        DEFAULTS: """
            backup: false
            backup_folder: /backup
            backup_host: vault
            backup_compress: true
            backup_jobs: []
            backup_schedule: daily
            """,
        "roles/app/handlers/main.yml": "- {name: Restart backup, command: backup}",
        "roles/app/templates/backup.j2": """
            {{ 1 + backup_host }}  <<< wrong-type
            {{ compress }}  <<< undefined-name
            {% for job in backup_jobs %}
            {{ job.source }} {{ job.sorce }}  <<< missing-key, backup_jobs=['example']
            {% endfor %}
            {% include 'footer.j2' %}
            """,
        "roles/app/templates/footer.j2": "{{ inventory_hostnme }}  <<< undefined-name",
        TASKS: """
            - debug: {msg: "{{ backup_foldr }}"}  <<< undefined-name, backup=True
              when: backup
            - debug: {msg: "{{ proxy_ulr }}"}  <<< undefined-name, proxy_url='example'
              when: proxy_url is defined
            - debug: {msg: "{{ listing.stdout }}"}  <<< undefined-name
            - debug: {msg: "{{ item }}"}  <<< undefined-name
              loop: [a]
              loop_control: {loop_var: user}
            - debug: {msg: "{{ region | default('north') }}"}
            - debug: {msg: "{{ region }}"}  <<< optional-input
            - debug: {msg: near}
              when: area is defined or area != ''  <<< optional-input
            - {debug: {msg: "{{ item.hour | default(0) }}"}, loop: "{{ backup_jobs }}"}
            - {debug: {msg: "{{ item.hour }}"}, loop: "{{ backup_jobs }}"}  <<< optional-input
            - {command: sync, notify: restart backup}  <<< undefined-name
            - template: {src: backup.j2, dest: /etc/backup}
            - debug: {msg: "{{ backup_shedule | default('') }}"}  <<< undefined-name
            - setup:
            - debug: {msg: "{{ ansible_os_famly }}"}  <<< undefined-name
            - {stat: {path: /backup}, register: folder}
            - debug: {msg: "{{ folder.stat.link_source }}"}  <<< missing-key
            - debug: {msg: "{{ folder.exists }}"}  <<< missing-key
            - debug: {msg: "{{ folder.stdout }}"}  <<< missing-key
            - debug: {msg: "{{ ansible_facts['os_famly'] }}"}  <<< missing-key
            # Look-alikes
            - {command: sync, notify: [Restart backup, Reload backup]}
            - {debug: {msg: "{{ item.hour }}"}, loop: "{{ backup_jobs }}", when: item.timed}
            - debug: {msg: "{{ folder.stat.lnk_source }} {{ ansible_eth1 }}"}
            - {uri: {url: "http://localhost/"}, register: page, check_mode: false}
            - debug: {msg: "{{ page.json.names }} {{ page.etag }}"}
            - debug: {msg: "{{ backup_host }} {{ backup_hosts }}"}
            - {debug: {msg: "{{ zone }}"}, when: zone is defined}
            - {debug: {msg: "{{ item }}"}, loop: [a]}
            - getent: {database: group}
            - debug: {msg: "{{ getent_group.results }}"}
            """,
    },
)

DECLARATIONS = ForcedRole(
    "latent declarations",
    {
        "README.md": "Set app_port, app_users, app_mode, app_workers, app_home or app_token.",
        "group_vars/all.yml": """
            app_wrokers: 8  <<< unread-variable
            app_port: 8080
            owner: nobody
            """,
        DEFAULTS: """
            app_port: eighty  <<< default-against-spec
            app_users: [a]  <<< default-against-spec
            app_mode: fast  <<< default-against-spec
            app_workers: 2  <<< default-against-spec
            app_retries: "3"
            app_home: "{{ app_mode }}"
            app_format: !unsafe "{{ .Name }}"
            """,
        "roles/app/vars/Suse.yml": """
            app_workers: "{{ app_mode }"  <<< template-syntax
            app_port: ["{{ app_workres }}"]  <<< undefined-name
            app_users: !unsafe "{{ .Name }}"
            app_sample: "{{ .Name }}"
            app_token: '{{ "C:\\New" }}'
            """,
        "roles/app/meta/argument_specs.yml": """
            argument_specs:
              main:
                options:
                  app_port: {type: int}
                  app_users: {type: str}
                  app_mode: {choices: [safe, slow]}
                  app_workers: {type: int, default: 4}
                  app_retries: {type: int, default: 3}
                  app_shell: {type: path, default: /bin/sh}
                  app_home: {type: path, default: /srv}
                  app_format: {type: str}
            """,
        TASKS: """
            - debug: {msg: "{{ app_port }} {{ app_workers }} {{ app_token }}"}
            - debug: {msg: "{{ app_certificate }}"}  <<< undefined-name
            - debug: {msg: "{{ app_shell }}"}  <<< undefined-name
            # Look-alikes
            - debug: {msg: "{{ app_store_bucket }} {{ app_store_region }} {{ app_store_key_id }}"}
            """,
    },
)

LOOPS = ForcedRole(
    "latent loops",
    {
        DEFAULTS: """
            users: {}
            teams: []
            extras:
            limits: {}
            """,
        "roles/app/templates/limits.j2": """
            {% for name, most in limits.items %}  <<< wrong-type
            {{ name }} {{ most }}
            {% endfor %}
            """,
        TASKS: """
            - debug: {msg: "{{ item.home }}"}  <<< missing-key, users={'example': 'example'}
              loop: "{{ users | dict2items }}"
            - debug: {msg: "{{ item.name }}"}  <<< missing-key
              with_subelements: ["{{ teams }}", members]
            - debug: {msg: "{{ item }}"}
              loop: "{{ extras | dict2items }}"  <<< optional-input
              when: extras is not none
            - template: {src: limits.j2, dest: /etc/limits}
            - {uri: {url: "http://localhost/{{ item }}"}, loop: [a], register: pages}
            - debug:
                msg: "{{ pages.results[0].status }}"  <<< skipped-result, ansible_check_mode=True
            # Look-alikes
            - assert: {that: extras | length > 0}
            - {debug: {msg: "{{ item.value.home }}"}, loop: "{{ users | dict2items }}"}
            - {debug: {msg: "{{ item.name }}"}, loop: "{{ users | dict2items('name') }}"}
            - {debug: {msg: "{{ item.0.name }}"}, loop: "{{ teams | subelements('members') }}"}
            - {debug: {msg: "{{ item }}"}, loop: "{{ extras | default({}, true) | dict2items }}"}
            - debug: {msg: "{{ pages.results[0].item }} {{ pages.results[0].changed }}"}
            - {debug: {msg: "{{ pages.results[0].status }}"}, when: not ansible_check_mode}
            """,
    },
    releases=(V2_18, V2_22),
)

COPIES = ForcedRole(
    "latent copies",
    {
        DEFAULTS: """
            app_tls_config: {}
            app_port: 80
            app_refresh: {Debian: apt update, RedHat: dnf makecache}
            app_shell: {Debian: dash}
            """,
        "roles/app/meta/main.yml": "galaxy_info: {author: acme, platforms: [{name: Ubuntu}]}",
        "roles/app/vars/cloud.yml": """
            app_zones: "{{ app_zones + ['b'] }}"  <<< failing-expression
            """,
        "roles/web/defaults/main.yml": "web_tls_config: {}\nweb_port: 443",
        "roles/app/templates/site.j2": "{% set address = 'a' %}{{ address }}",
        "roles/app/templates/stats.j2": "bind {{ address }}  <<< undefined-name",
        "README.md": "The tests register `release`.",
        TASKS: """
            - setup:
            - debug: {msg: "{{ web_tls_config }}"}  <<< undefined-name
            - template: {src: site.j2, dest: /etc/site}
            - template: {src: stats.j2, dest: /etc/stats}
            - debug: {msg: "{{ app_refresh[ansible_distribution] }}"}  <<< missing-key
            - command: probe
              register: first
              changed_when: second.rc == 1  <<< maybe-undefined
            - {command: probe, register: second}
            - file: {path: /a, state: absent}
            - {debug: {msg: gone}, when: app_port == absent}  <<< undefined-name
            - {command: version, register: app_release, check_mode: false}
            - debug: {msg: "{{ release.stdout }}"}  <<< undefined-name
            - {debug: {msg: "{{ chain }}"}, when: chain is defined}
            - set_fact: {chain: "/etc/{{ chain }}"}  <<< optional-input
            - block:
                - debug: {msg: "{{ app_port.number }}"}  <<< wrong-type
              rescue:
                - fail: {msg: The old settings are back.}
            # Look-alikes
            - debug: {msg: "{{ web_port }}"}
            - debug: {msg: "{{ app_shell[ansible_architecture] }}"}
            - set_fact: {root: "{{ root | default('/srv') }}"}
            - block:
                - debug: {msg: "{{ app_port.number }}"}
              rescue:
                - debug: {msg: It has no number.}
            """,
    },
)
