apiVersion: tollgate.dev/v1
kind: Policy
metadata: { name: pod-security }
spec:
  description: Holds pods to the Pod Security Standards of Kubernetes 1.34.
  match: { kinds: [Pod] }

  paramsSchema:
    type: object
    properties:
      level:
        description: baseline stops the known ways out of a container. restricted also asks for hardening.
        type: string
        enum: [baseline, restricted]
        default: baseline

  variables:
    restricted: params.level == 'restricted'
    # Windows has no capabilities, seccomp or privilege escalation, so `restricted` does not ask about them there.
    restrictedLinux: variables.restricted && pod.spec.?os.?name.orValue('') != 'windows'
    restrictedWindows: variables.restricted && !variables.restrictedLinux
    podAndContainers: '[dyn(pod.spec)] + containers'
    defaultCapabilities: >-
      ['AUDIT_WRITE', 'CHOWN', 'DAC_OVERRIDE', 'FOWNER', 'FSETID', 'KILL', 'MKNOD', 'NET_BIND_SERVICE', 'SETFCAP',
       'SETGID', 'SETPCAP', 'SETUID', 'SYS_CHROOT']

  functions:
    who(holder): "holder == pod.spec ? 'the pod' : 'container ' + holder.name"
    added(container): jsonPath(container, '$.securityContext.capabilities.add[*]')
    confines(profile): profile.?type.orValue('') in ['RuntimeDefault', 'Localhost']

  # The rules have the names of Kubernetes' own checks. A restricted rule leaves to a baseline rule what that one
  # denies already, so each offence has one rule, and an Exception from the stricter one does not lift both.
  rules:
    - name: privileged
      forEach: containers
      validate: item.?securityContext.?privileged.orValue(false) != true
      message: container {{ item.name }} must not set securityContext.privileged=true

    - name: hostNamespaces
      forEach: "['hostNetwork', 'hostPID', 'hostIPC']"
      validate: dyn(pod.spec)[?item].orValue(false) != true
      message: the pod must not set {{ item }}=true

    - name: hostPathVolumes
      forEach: pod.spec.volumes
      validate: size(jsonPath(item, '$.hostPath')) == 0
      at: item.hostPath
      message: volume {{ item.name }} must not be a hostPath ({{ item.hostPath.path }})

    - name: hostPorts
      forEach: containers
      variables:
        ports: jsonPath(item, '$.ports[*].hostPort').filter(port, port != 0)
      validate: size(variables.ports) == 0
      at: item.ports
      message: container {{ item.name }} must not use hostPort {{ variables.ports.map(p, string(p)).join(', ') }}

    - name: hostProbesAndHostLifecycle
      forEach: containers
      variables:
        handlers: >-
          [?item.?livenessProbe, ?item.?readinessProbe, ?item.?startupProbe,
           ?item.?lifecycle.?postStart, ?item.?lifecycle.?preStop]
        hosts: >-
          (jsonPath(variables.handlers, '$[*].httpGet.host') + jsonPath(variables.handlers, '$[*].tcpSocket.host'))
            .filter(host, host != '')
      validate: size(variables.hosts) == 0
      at: item
      message: container {{ item.name }} must not aim a probe or lifecycle hook at host {{ variables.hosts.join(', ') }}

    - name: capabilities_baseline
      when: '!variables.restrictedWindows'
      forEach: containers
      variables:
        refused: added(item).filter(name, !(name in variables.defaultCapabilities))
      validate: size(variables.refused) == 0
      at: item.securityContext.capabilities.add
      message: container {{ item.name }} must not have {{ variables.refused.join(', ') }} in securityContext.capabilities.add

    - name: procMount
      forEach: containers
      validate: jsonPath(item, '$.securityContext.procMount').all(mount, mount == 'Default')
      at: item.securityContext.procMount
      message: container {{ item.name }} must not set securityContext.procMount={{ item.securityContext.procMount }}

    - name: sysctls
      forEach: pod.spec.securityContext.sysctls
      validate: >-
        item.name in [
          'kernel.shm_rmid_forced', 'net.ipv4.ip_local_port_range', 'net.ipv4.ip_local_reserved_ports',
          'net.ipv4.ip_unprivileged_port_start', 'net.ipv4.ping_group_range', 'net.ipv4.tcp_fin_timeout',
          'net.ipv4.tcp_keepalive_intvl', 'net.ipv4.tcp_keepalive_probes', 'net.ipv4.tcp_keepalive_time',
          'net.ipv4.tcp_rmem', 'net.ipv4.tcp_syncookies', 'net.ipv4.tcp_wmem']
      message: the pod must not have {{ item.name }} in securityContext.sysctls

    - name: appArmorProfile
      description: A profile is chosen by a field or, in the older way, by an annotation.
      forEach: >-
        variables.podAndContainers +
          annotations.filter(key, key.startsWith('container.apparmor.security.beta.kubernetes.io/'))
      variables:
        isAnnotation: type(item) == string
      validate: >-
        variables.isAnnotation
          ? annotations[item] in ['', 'runtime/default'] || annotations[item].startsWith('localhost/')
          : jsonPath(item, '$.securityContext.appArmorProfile').all(profile, confines(profile))
      at: 'variables.isAnnotation ? annotations[item] : item.securityContext.appArmorProfile.type'
      message: >-
        {{ variables.isAnnotation ? 'annotation ' + item + ' must not choose the AppArmor profile ' + annotations[item]
          : who(item) + ' must not set securityContext.appArmorProfile.type=' + item.securityContext.appArmorProfile.type }}

    - name: seLinuxOptions
      forEach: variables.podAndContainers
      variables:
        options: jsonPath(item, '$.securityContext.seLinuxOptions')[?0].orValue({})
        allowed: >-
          {'user': [], 'role': [], 'type': ['container_t', 'container_init_t', 'container_kvm_t', 'container_engine_t']}
        refused: >-
          variables.options.transformList(field, value,
            !(value in ['', null]) && field in variables.allowed && !(value in variables.allowed[field]),
            field + '=' + value)
      validate: size(variables.refused) == 0
      at: item.securityContext.seLinuxOptions
      message: "{{ who(item) }} must not set {{ variables.refused.join(', ') }} in securityContext.seLinuxOptions"

    - name: seccompProfile_baseline
      when: '!variables.restrictedWindows'
      forEach: variables.podAndContainers
      validate: jsonPath(item, '$.securityContext.seccompProfile').all(profile, confines(profile))
      message: '{{ who(item) }} must not set securityContext.seccompProfile.type={{ item.securityContext.seccompProfile.type }}'

    - name: windowsHostProcess
      forEach: variables.podAndContainers
      validate: item.?securityContext.?windowsOptions.?hostProcess.orValue(false) != true
      message: '{{ who(item) }} must not set securityContext.windowsOptions.hostProcess=true'

    - name: restrictedVolumes
      when: variables.restricted
      forEach: pod.spec.volumes
      variables:
        refused: >-
          dyn(item).filter(field, dyn(item)[field] != null && !(field in ['name', 'hostPath', 'configMap', 'csi',
            'downwardAPI', 'emptyDir', 'ephemeral', 'image', 'persistentVolumeClaim', 'projected', 'secret']))
      validate: size(variables.refused) == 0
      at: dyn(item)[variables.refused[0]]
      message: volume {{ item.name }} must not be of the restricted type {{ variables.refused.join(', ') }}

    - name: runAsNonRoot
      description: A container inherits the pod's setting, and neither may turn it off.
      when: variables.restricted
      forEach: variables.podAndContainers
      variables:
        own: jsonPath(item, '$.securityContext.runAsNonRoot')
      validate: >-
        size(variables.own) > 0 ? variables.own == [true]
          : item == pod.spec || pod.spec.?securityContext.?runAsNonRoot.orValue(false) == true
      at: item.?securityContext.?runAsNonRoot
      message: >-
        {{ size(variables.own) > 0 ? who(item) + ' must not set securityContext.runAsNonRoot=false'
          : who(item) + ' or its pod must set securityContext.runAsNonRoot=true' }}

    - name: runAsUser
      when: variables.restricted
      forEach: variables.podAndContainers
      validate: item.?securityContext.?runAsUser != optional.of(0)
      message: '{{ who(item) }} must not set securityContext.runAsUser=0'

    - name: allowPrivilegeEscalation
      when: variables.restrictedLinux
      forEach: containers
      validate: item.?securityContext.?allowPrivilegeEscalation.orValue(true) == false
      message: container {{ item.name }} must set securityContext.allowPrivilegeEscalation=false

    - name: capabilities_restricted
      when: variables.restrictedLinux
      forEach: containers
      variables:
        refused: added(item).filter(name, name != 'NET_BIND_SERVICE' && name in variables.defaultCapabilities)
        dropsAll: "'ALL' in jsonPath(item, '$.securityContext.capabilities.drop[*]')"
      validate: variables.dropsAll && size(variables.refused) == 0
      at: item.?securityContext.?capabilities
      message: >-
        container {{ item.name }} must have ALL in securityContext.capabilities.drop, and add no more than
        NET_BIND_SERVICE{{ size(variables.refused) > 0 ? ', but adds ' + variables.refused.join(', ') : '' }}

    - name: seccompProfile_restricted
      when: variables.restrictedLinux
      forEach: containers
      validate: size(jsonPath([pod.spec, item], '$[*].securityContext.seccompProfile')) > 0
      at: item.?securityContext
      message: container {{ item.name }} or its pod must set securityContext.seccompProfile.type to RuntimeDefault or Localhost
