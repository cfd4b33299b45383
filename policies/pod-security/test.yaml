apiVersion: tollgate.dev/v1
kind: PolicyTest
metadata: { name: pod-security-baseline }
spec:
  policies:
    - { apiVersion: tollgate.dev/v1, kind: Policy, metadata: { name: pod-security }, spec: { use: pod-security } }
  cases:
    - name: a pod that says nothing of security meets the baseline
      object: &pod
        apiVersion: v1
        kind: Pod
        metadata: &meta { generateName: web-, namespace: web }
        spec: &spec { containers: [&c { name: c, image: 'busybox:1.36' }] }
      expect: &allowed { allowed: true, matched: true, warnings: [] }
    - name: so does one that spells out every allowed value
      object:
        <<: *pod
        metadata:
          <<: *meta
          annotations:
            container.apparmor.security.beta.kubernetes.io/c: localhost/mine
            container.apparmor.security.beta.kubernetes.io/d: runtime/default
        spec:
          hostNetwork: false
          securityContext:
            sysctls: [{ name: net.ipv4.tcp_rmem, value: '4096 87380 6291456' }]
            seLinuxOptions: { type: container_engine_t, level: 's0:c1', user: '' }
            seccompProfile: { type: Localhost, localhostProfile: mine }
            runAsUser: 0
          volumes: [{ name: v, nfs: { server: files, path: / } }]
          containers:
            - <<: *c
              ports: [{ containerPort: 80, hostPort: 0 }]
              livenessProbe: { httpGet: { port: 80, host: '' } }
              securityContext: { privileged: false, procMount: Default, capabilities: { add: [CHOWN, SYS_CHROOT] } }
            - { <<: *c, name: d, securityContext: { appArmorProfile: { type: RuntimeDefault } } }
      expect: *allowed
    - name: a privileged init container
      object: &privileged
        <<: *pod
        spec: &privilegedSpec
          <<: *spec
          initContainers: [&root { <<: *c, name: root, securityContext: { privileged: true } }]
      expect: &deniesRoot { allowed: false, rule: privileged, message: container root must not }
    - name: a privileged debug container (defenseunicorns/pepr#381)
      resource: pods/ephemeralcontainers
      oldObject: &named { <<: *pod, metadata: { name: web, namespace: web } }
      object: { <<: *named, spec: { <<: *spec, ephemeralContainers: [*root] } }
      expect: *deniesRoot
    - name: a privileged container in a custom workload (kyverno/kyverno#16477)
      object:
        apiVersion: argoproj.io/v1alpha1
        kind: Rollout
        metadata: *meta
        spec: { template: { spec: *privilegedSpec } }
      expect: *deniesRoot
    - name: nulls in a custom workload are absent fields
      object:
        apiVersion: argoproj.io/v1alpha1
        kind: Rollout
        metadata: *meta
        spec:
          template:
            metadata: { annotations: null }
            spec:
              {
                hostPID: null,
                volumes: null,
                securityContext: null,
                initContainers: null,
                containers:
                  [
                    { <<: *c, ports: null, lifecycle: null, readinessProbe: null, securityContext: null },
                    {
                      <<: *c,
                      name: d,
                      securityContext: { privileged: null, seLinuxOptions: null, capabilities: null },
                    },
                  ],
              }
      expect: *allowed
    - name: the host's network
      object: { <<: *pod, spec: { <<: *spec, hostNetwork: true } }
      expect: { allowed: false, rule: hostNamespaces, message: hostNetwork=true }
    - name: the host's processes and IPC are named one by one
      object: { <<: *pod, spec: { <<: *spec, hostPID: true, hostIPC: true } }
      expect: { allowed: false, rule: hostNamespaces, message: hostIPC=true }
    - name: a hostPath
      object: { <<: *pod, spec: { <<: *spec, volumes: [{ name: v, hostPath: { path: /etc } }] } }
      expect: { allowed: false, rule: hostPathVolumes, message: volume v must not be a hostPath (/etc) }
    - name: host ports
      object:
        <<: *pod
        spec:
          containers: [{ <<: *c, ports: [{ containerPort: 1, hostPort: 81 }, { containerPort: 2, hostPort: 82 }] }]
      expect: { allowed: false, rule: hostPorts, message: 'container c must not use hostPort 81, 82' }
    - name: a probe and a hook aimed at other hosts
      object:
        <<: *pod
        spec:
          containers:
            - <<: *c
              startupProbe: { tcpSocket: { port: 80, host: db.example.com } }
              lifecycle: { preStop: { httpGet: { port: 80, host: admin.example.com } } }
      expect: { allowed: false, rule: hostProbesAndHostLifecycle, message: 'admin.example.com, db.example.com' }
    - name: capabilities beyond the default set, however spelt
      object:
        <<: *pod
        spec: { containers: [{ <<: *c, securityContext: { capabilities: { add: [CHOWN, NET_RAW, CAP_CHOWN] } } }] }
      expect: { allowed: false, rule: capabilities_baseline, message: 'must not have NET_RAW, CAP_CHOWN in' }
    - name: an unmasked /proc, even in a user namespace
      object:
        <<: *pod
        spec: { hostUsers: false, containers: [{ <<: *c, securityContext: { procMount: Unmasked } }] }
      expect: { allowed: false, rule: procMount, message: procMount=Unmasked }
    - name: an unsafe sysctl
      object: { <<: *pod, spec: { <<: *spec, securityContext: { sysctls: [{ name: kernel.msgmax, value: '1' }] } } }
      expect: { allowed: false, rule: sysctls, message: kernel.msgmax }
    - name: no AppArmor, by the pod's field
      object: { <<: *pod, spec: { <<: *spec, securityContext: { appArmorProfile: { type: Unconfined } } } }
      expect: { allowed: false, rule: appArmorProfile, message: the pod must not set securityContext.appArmorProfile }
    - name: no AppArmor, by a template's annotation
      object:
        apiVersion: apps/v1
        kind: Deployment
        metadata: { name: d, namespace: web }
        spec:
          selector: { matchLabels: { app: d } }
          template:
            metadata:
              labels: { app: d }
              annotations: { container.apparmor.security.beta.kubernetes.io/c: unconfined }
            spec: *spec
      expect: { allowed: false, rule: appArmorProfile, message: the AppArmor profile unconfined }
    - name: an SELinux type and user of one's own
      object:
        <<: *pod
        spec: { containers: [{ <<: *c, securityContext: { seLinuxOptions: { type: spc_t, level: s0 } } }] }
      expect: { allowed: false, rule: seLinuxOptions, message: container c must not set type=spc_t in }
    - name: an SELinux role on the pod
      object: { <<: *pod, spec: { <<: *spec, securityContext: { seLinuxOptions: { role: container_t } } } }
      expect: { allowed: false, rule: seLinuxOptions, message: the pod must not set role=container_t }
    - name: no seccomp
      object:
        { <<: *pod, spec: { containers: [{ <<: *c, securityContext: { seccompProfile: { type: Unconfined } } }] } }
      expect: { allowed: false, rule: seccompProfile_baseline, message: seccompProfile.type=Unconfined }
    - name: the old seccomp annotation has no effect any more, and is not judged
      object:
        <<: *pod
        metadata: { <<: *meta, annotations: { seccomp.security.alpha.kubernetes.io/pod: unconfined } }
      expect: *allowed
    - name: a Windows host process
      object: { <<: *pod, spec: { <<: *spec, securityContext: { windowsOptions: { hostProcess: true } } } }
      expect: { allowed: false, rule: windowsHostProcess }
    - name: an older pod can still lose its finalizer (kyverno/kyverno#8815)
      oldObject: { <<: *privileged, metadata: { name: old, namespace: web, finalizers: [example.com/hold] } }
      object: &old { <<: *privileged, metadata: { name: old, namespace: web } }
      expect: { allowed: true, warnings: [privileged=true] }
    - name: and be deleted (kyverno/kyverno#4374)
      operation: DELETE
      oldObject: *old
      expect: { allowed: true, matched: false }
---
apiVersion: tollgate.dev/v1
kind: PolicyTest
metadata: { name: pod-security-restricted }
spec:
  policies:
    - apiVersion: tollgate.dev/v1
      kind: Policy
      metadata: { name: pod-security }
      spec: { use: pod-security, params: { level: restricted } }
    - apiVersion: tollgate.dev/v1
      kind: Exception
      metadata: { name: backup }
      spec:
        policy: pod-security
        rules: [restrictedVolumes]
        match: { namespaces: [storage], selector: { matchLabels: { app: backup } } }
  cases:
    - name: a hardened pod
      object: &pod
        apiVersion: v1
        kind: Pod
        metadata: &meta { name: web, namespace: web }
        spec: &spec
          securityContext: &podContext { runAsNonRoot: true, seccompProfile: &seccomp { type: RuntimeDefault } }
          volumes: [{ name: a }, { name: b, image: { reference: 'data:1' } }, { name: c, secret: { secretName: s } }]
          containers:
            - &c
              name: c
              image: 'busybox:1.36'
              securityContext: &context
                allowPrivilegeEscalation: false
                capabilities: { drop: [ALL], add: [NET_BIND_SERVICE] }
      expect: &allowed { allowed: true, matched: true }
    - name: each container may say what the pod does not
      object:
        <<: *pod
        spec:
          containers:
            - &hardened { <<: *c, securityContext: { <<: *context, runAsNonRoot: true, seccompProfile: *seccomp } }
      expect: *allowed
    - name: but then each one must run as non-root
      object: &silentInit { <<: *pod, spec: { containers: [*hardened], initContainers: [{ <<: *c, name: init }] } }
      expect: { allowed: false, rule: runAsNonRoot, message: container init or its pod must set }
    - name: and choose a seccomp profile
      object: *silentInit
      expect: { allowed: false, rule: seccompProfile_restricted, message: container init or its pod must set }
    - name: the pod may not allow root, whatever its containers say
      object: { <<: *pod, spec: { securityContext: { runAsNonRoot: false }, containers: [*hardened] } }
      expect: { allowed: false, rule: runAsNonRoot, message: the pod must not set securityContext.runAsNonRoot=false }
    - name: nor may a container
      object:
        <<: *pod
        spec: { <<: *spec, containers: [{ <<: *c, securityContext: { <<: *context, runAsNonRoot: false } }] }
      expect: { allowed: false, rule: runAsNonRoot, message: container c must not set }
    - name: user 0, even in a user namespace
      object: { <<: *pod, spec: { <<: *spec, hostUsers: false, securityContext: { <<: *podContext, runAsUser: 0 } } }
      expect: { allowed: false, rule: runAsUser, message: the pod must not set securityContext.runAsUser=0 }
    - name: privilege escalation is on unless it is turned off
      object: &bare { <<: *pod, spec: { <<: *spec, containers: &plain [{ name: c, image: 'busybox:1.36' }] } }
      expect: { allowed: false, rule: allowPrivilegeEscalation, message: container c must set }
    - name: capabilities must be dropped
      object: *bare
      expect: { allowed: false, rule: capabilities_restricted, message: must have ALL in }
    - name: and not added back
      object:
        <<: *pod
        spec:
          <<: *spec
          containers: [{ <<: *c, securityContext: { <<: *context, capabilities: { drop: [ALL], add: [CHOWN] } } }]
      expect: { allowed: false, rule: capabilities_restricted, message: but adds CHOWN }
    - name: the baseline holds too
      object:
        <<: *pod
        spec: { <<: *spec, securityContext: { <<: *podContext, seccompProfile: { type: Unconfined } } }
      expect: { allowed: false, rule: seccompProfile_baseline }
    - name: a Windows pod is not asked for what only Linux has
      object:
        <<: *pod
        spec: { os: { name: windows }, securityContext: { runAsNonRoot: true }, containers: *plain }
      expect: *allowed
    - name: but must not run as root
      object: { <<: *pod, spec: { os: { name: windows }, containers: *plain } }
      expect: { allowed: false, rule: runAsNonRoot }
    - name: selecting Windows nodes does not make it one
      object: { <<: *bare, spec: { <<: *spec, nodeSelector: { kubernetes.io/os: windows }, containers: *plain } }
      expect: { allowed: false, rule: allowPrivilegeEscalation }
    - name: a restricted type of volume
      object: { <<: *pod, spec: &nfs { <<: *spec, volumes: [{ name: v, nfs: { server: files, path: / } }] } }
      expect: { allowed: false, rule: restrictedVolumes, message: volume v must not be of the restricted type nfs }
    - name: an Exception lifts that check for one workload and its pods
      object:
        apiVersion: apps/v1
        kind: DaemonSet
        metadata: { name: backup, namespace: storage }
        spec:
          selector: { matchLabels: &backup { app: backup } }
          template: { metadata: { labels: *backup }, spec: *nfs }
      expect: *allowed
    - name: and no other check
      object:
        <<: *pod
        metadata: { name: backup, namespace: storage, labels: *backup }
        spec: { <<: *spec, volumes: [{ name: v, hostPath: { path: / } }] }
      expect: { allowed: false, rule: hostPathVolumes }
