# Recorded from Argo Rollouts' controller (v1.9.1). The node and the registry were simulated.
# applied: what kubectl apply was given. before: the live Rollout just before the plugin's first write.
# states: each distinct later state, `at` seconds after that write. template and replicas appear when they change;
# `by` says who changed them. Every status is whole; YAML aliases stand for repeated parts.
applied:
- apiVersion: v1
  kind: Service
  metadata: {name: web, namespace: blue-green-manual}
  spec:
    selector: {app: web}
    ports:
    - {port: 80}
- apiVersion: argoproj.io/v1alpha1
  kind: Rollout
  metadata: {name: web, namespace: blue-green-manual}
  spec:
    replicas: 2
    selector:
      matchLabels: {app: web}
    template:
      metadata:
        labels: {app: web}
      spec:
        containers:
        - name: app
          image: reg.example/blue-green-manual:1@sha256:815f0064486c0e2c64ca3e3b943bb48cac11263f435c529d6d710e4eed17b64e
          resources:
            requests: {cpu: 100m}
    strategy:
      blueGreen: {activeService: web, autoPromotionEnabled: false, scaleDownDelaySeconds: 2}
before:
  generation: 1
  replicas: 2
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
      - image: reg.example/blue-green-manual:1@sha256:815f0064486c0e2c64ca3e3b943bb48cac11263f435c529d6d710e4eed17b64e
        name: app
        resources:
          requests: {cpu: 100m}
  status:
    HPAReplicas: 2
    availableReplicas: 2
    blueGreen: {activeSelector: 7c8dd7dc9d}
    canary: {}
    conditions: &id001
    - &id002 {lastTransitionTime: '2026-12-29T00:47:28Z', lastUpdateTime: '2026-12-29T00:47:28Z', message: RolloutCompleted, reason: RolloutCompleted, status: 'True', type: Completed}
    - &id003 {lastTransitionTime: '2026-12-29T00:47:29Z', lastUpdateTime: '2026-12-29T00:47:29Z', message: Rollout is healthy, reason: RolloutHealthy, status: 'True', type: Healthy}
    - {lastTransitionTime: '2026-12-29T00:47:28Z', lastUpdateTime: '2026-12-29T00:47:29Z', message: ReplicaSet "web-7c8dd7dc9d" has successfully progressed., reason: NewReplicaSetAvailable, status: 'True', type: Progressing}
    - &id004 {lastTransitionTime: '2026-12-29T00:47:29Z', lastUpdateTime: '2026-12-29T00:47:29Z', message: Rollout has minimum availability, reason: AvailableReason, status: 'True', type: Available}
    currentPodHash: 7c8dd7dc9d
    observedGeneration: '1'
    phase: Healthy
    readyReplicas: 2
    replicas: 2
    selector: app=web,rollouts-pod-template-hash=7c8dd7dc9d
    stableRS: 7c8dd7dc9d
    updatedReplicas: 2
states:
- at: 0.0
  generation: 2
  by: plugin
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
      - image: reg.example/blue-green-manual:2@sha256:c19661909caea6a43fac52afa08b1486b698f1357dc5436181b22d5eb50b1ada
        name: app
        resources:
          requests: {cpu: 100m}
  status:
    HPAReplicas: 2
    availableReplicas: 2
    blueGreen: {activeSelector: 7c8dd7dc9d}
    canary: {}
    conditions: *id001
    currentPodHash: 7c8dd7dc9d
    observedGeneration: '1'
    phase: Healthy
    readyReplicas: 2
    replicas: 2
    selector: app=web,rollouts-pod-template-hash=7c8dd7dc9d
    stableRS: 7c8dd7dc9d
    updatedReplicas: 2
- at: 0.12
  generation: 2
  status:
    HPAReplicas: 2
    availableReplicas: 2
    blueGreen: {activeSelector: 7c8dd7dc9d}
    canary: {}
    conditions:
    - *id002
    - *id003
    - *id004
    - {lastTransitionTime: '2026-12-29T00:47:28Z', lastUpdateTime: '2026-12-29T00:47:32Z', message: Created new replica set "web-6bf4f9f96b", reason: NewReplicaSetCreated, status: 'True', type: Progressing}
    currentPodHash: 7c8dd7dc9d
    observedGeneration: '1'
    phase: Healthy
    readyReplicas: 2
    replicas: 2
    selector: app=web,rollouts-pod-template-hash=7c8dd7dc9d
    stableRS: 7c8dd7dc9d
    updatedReplicas: 2
- at: 0.15
  generation: 2
  status:
    HPAReplicas: 2
    availableReplicas: 2
    blueGreen: {activeSelector: 7c8dd7dc9d}
    canary: {}
    conditions:
    - *id004
    - &id005 {lastTransitionTime: '2026-12-29T00:47:32Z', lastUpdateTime: '2026-12-29T00:47:32Z', message: Rollout is not healthy, reason: RolloutHealthy, status: 'False', type: Healthy}
    - &id007 {lastTransitionTime: '2026-12-29T00:47:28Z', lastUpdateTime: '2026-12-29T00:47:32Z', message: ReplicaSet "web-6bf4f9f96b" is progressing., reason: ReplicaSetUpdated, status: 'True', type: Progressing}
    - &id006 {lastTransitionTime: '2026-12-29T00:47:32Z', lastUpdateTime: '2026-12-29T00:47:32Z', message: RolloutCompleted, reason: RolloutCompleted, status: 'False', type: Completed}
    currentPodHash: 6bf4f9f96b
    message: more replicas need to be updated
    observedGeneration: '2'
    phase: Progressing
    readyReplicas: 2
    replicas: 2
    selector: app=web,rollouts-pod-template-hash=7c8dd7dc9d
    stableRS: 7c8dd7dc9d
- at: 0.42
  generation: 2
  status:
    HPAReplicas: 2
    availableReplicas: 2
    blueGreen: {activeSelector: 7c8dd7dc9d}
    canary: {}
    conditions: &id008
    - *id004
    - *id005
    - *id006
    - *id007
    currentPodHash: 6bf4f9f96b
    message: active service cutover pending
    observedGeneration: '2'
    phase: Progressing
    readyReplicas: 2
    replicas: 4
    selector: app=web,rollouts-pod-template-hash=7c8dd7dc9d
    stableRS: 7c8dd7dc9d
    updatedReplicas: 2
- at: 0.5
  generation: 2
  status:
    HPAReplicas: 2
    availableReplicas: 2
    blueGreen: {activeSelector: 7c8dd7dc9d}
    canary: {}
    conditions: *id008
    controllerPause: true
    currentPodHash: 6bf4f9f96b
    message: BlueGreenPause
    observedGeneration: '2'
    pauseConditions:
    - {reason: BlueGreenPause, startTime: '2026-12-29T00:47:33Z'}
    phase: Paused
    readyReplicas: 2
    replicas: 4
    selector: app=web,rollouts-pod-template-hash=7c8dd7dc9d
    stableRS: 7c8dd7dc9d
    updatedReplicas: 2
- at: 0.53
  generation: 2
  status:
    HPAReplicas: 2
    availableReplicas: 2
    blueGreen: {activeSelector: 7c8dd7dc9d}
    canary: {}
    conditions: &id009
    - *id004
    - *id005
    - *id006
    - {lastTransitionTime: '2026-12-29T00:47:33Z', lastUpdateTime: '2026-12-29T00:47:33Z', message: Rollout is paused, reason: RolloutPaused, status: Unknown, type: Progressing}
    - &id010 {lastTransitionTime: '2026-12-29T00:47:33Z', lastUpdateTime: '2026-12-29T00:47:33Z', message: Rollout is paused, reason: RolloutPaused, status: 'True', type: Paused}
    controllerPause: true
    currentPodHash: 6bf4f9f96b
    message: BlueGreenPause
    observedGeneration: '2'
    pauseConditions:
    - {reason: BlueGreenPause, startTime: '2026-12-29T00:47:33Z'}
    phase: Paused
    readyReplicas: 2
    replicas: 4
    selector: app=web,rollouts-pod-template-hash=7c8dd7dc9d
    stableRS: 7c8dd7dc9d
    updatedReplicas: 2
- at: 4.62
  generation: 2
  status:
    HPAReplicas: 2
    availableReplicas: 2
    blueGreen: {activeSelector: 7c8dd7dc9d}
    canary: {}
    conditions: *id009
    controllerPause: true
    currentPodHash: 6bf4f9f96b
    message: BlueGreenPause
    observedGeneration: '2'
    phase: Paused
    readyReplicas: 2
    replicas: 4
    selector: app=web,rollouts-pod-template-hash=7c8dd7dc9d
    stableRS: 7c8dd7dc9d
    updatedReplicas: 2
- at: 4.67
  generation: 2
  status:
    HPAReplicas: 2
    availableReplicas: 2
    blueGreen: {activeSelector: 7c8dd7dc9d}
    canary: {}
    conditions:
    - *id004
    - *id005
    - *id006
    - {lastTransitionTime: '2026-12-29T00:47:33Z', lastUpdateTime: '2026-12-29T00:47:37Z', message: Rollout is resumed, reason: RolloutResumed, status: Unknown, type: Progressing}
    - &id014 {lastTransitionTime: '2026-12-29T00:47:37Z', lastUpdateTime: '2026-12-29T00:47:37Z', message: Rollout is paused, reason: RolloutPaused, status: 'False', type: Paused}
    controllerPause: true
    currentPodHash: 6bf4f9f96b
    message: active service cutover pending
    observedGeneration: '2'
    phase: Progressing
    readyReplicas: 2
    replicas: 4
    selector: app=web,rollouts-pod-template-hash=7c8dd7dc9d
    stableRS: 7c8dd7dc9d
    updatedReplicas: 2
- at: 4.84
  generation: 2
  status:
    HPAReplicas: 2
    availableReplicas: 2
    blueGreen: {activeSelector: 6bf4f9f96b}
    canary: {}
    conditions:
    - *id004
    - *id010
    - &id011 {lastTransitionTime: '2026-12-29T00:47:37Z', lastUpdateTime: '2026-12-29T00:47:37Z', message: Rollout is healthy, reason: RolloutHealthy, status: 'True', type: Healthy}
    - &id012 {lastTransitionTime: '2026-12-29T00:47:37Z', lastUpdateTime: '2026-12-29T00:47:37Z', message: ReplicaSet "web-6bf4f9f96b" has successfully progressed., reason: NewReplicaSetAvailable, status: 'True', type: Progressing}
    - &id013 {lastTransitionTime: '2026-12-29T00:47:37Z', lastUpdateTime: '2026-12-29T00:47:37Z', message: RolloutCompleted, reason: RolloutCompleted, status: 'True', type: Completed}
    currentPodHash: 6bf4f9f96b
    observedGeneration: '2'
    phase: Healthy
    readyReplicas: 2
    replicas: 4
    selector: app=web,rollouts-pod-template-hash=6bf4f9f96b
    stableRS: 6bf4f9f96b
    updatedReplicas: 2
- at: 4.91
  generation: 2
  status:
    HPAReplicas: 2
    availableReplicas: 2
    blueGreen: {activeSelector: 6bf4f9f96b}
    canary: {}
    conditions: &id015
    - *id004
    - *id011
    - *id012
    - *id013
    - *id014
    currentPodHash: 6bf4f9f96b
    observedGeneration: '2'
    phase: Healthy
    readyReplicas: 2
    replicas: 4
    selector: app=web,rollouts-pod-template-hash=6bf4f9f96b
    stableRS: 6bf4f9f96b
    updatedReplicas: 2
- at: 6.64
  generation: 2
  status: &id016
    HPAReplicas: 2
    availableReplicas: 2
    blueGreen: {activeSelector: 6bf4f9f96b}
    canary: {}
    conditions: *id015
    currentPodHash: 6bf4f9f96b
    observedGeneration: '2'
    phase: Healthy
    readyReplicas: 2
    replicas: 2
    selector: app=web,rollouts-pod-template-hash=6bf4f9f96b
    stableRS: 6bf4f9f96b
    updatedReplicas: 2
- at: 7.41
  generation: 3
  by: plugin
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
      - image: reg.example/blue-green-manual:1@sha256:815f0064486c0e2c64ca3e3b943bb48cac11263f435c529d6d710e4eed17b64e
        name: app
        resources:
          requests: {cpu: 100m}
  status: *id016
- at: 7.47
  generation: 3
  status:
    HPAReplicas: 2
    availableReplicas: 2
    blueGreen: {activeSelector: 6bf4f9f96b}
    canary: {}
    conditions:
    - *id004
    - *id014
    - &id017 {lastTransitionTime: '2026-12-29T00:47:39Z', lastUpdateTime: '2026-12-29T00:47:39Z', message: Rollout is not healthy, reason: RolloutHealthy, status: 'False', type: Healthy}
    - {lastTransitionTime: '2026-12-29T00:47:37Z', lastUpdateTime: '2026-12-29T00:47:39Z', message: ReplicaSet "web-7c8dd7dc9d" is progressing., reason: ReplicaSetUpdated, status: 'True', type: Progressing}
    - &id018 {lastTransitionTime: '2026-12-29T00:47:39Z', lastUpdateTime: '2026-12-29T00:47:39Z', message: RolloutCompleted, reason: RolloutCompleted, status: 'False', type: Completed}
    currentPodHash: 7c8dd7dc9d
    message: more replicas need to be updated
    observedGeneration: '3'
    phase: Progressing
    readyReplicas: 2
    replicas: 2
    selector: app=web,rollouts-pod-template-hash=6bf4f9f96b
    stableRS: 6bf4f9f96b
- at: 7.66
  generation: 3
  status:
    HPAReplicas: 2
    availableReplicas: 2
    blueGreen: {activeSelector: 6bf4f9f96b}
    canary: {}
    conditions: &id019
    - *id004
    - *id014
    - *id017
    - *id018
    - {lastTransitionTime: '2026-12-29T00:47:37Z', lastUpdateTime: '2026-12-29T00:47:40Z', message: ReplicaSet "web-7c8dd7dc9d" is progressing., reason: ReplicaSetUpdated, status: 'True', type: Progressing}
    currentPodHash: 7c8dd7dc9d
    message: active service cutover pending
    observedGeneration: '3'
    phase: Progressing
    readyReplicas: 2
    replicas: 4
    selector: app=web,rollouts-pod-template-hash=6bf4f9f96b
    stableRS: 6bf4f9f96b
    updatedReplicas: 2
- at: 7.76
  generation: 3
  status:
    HPAReplicas: 2
    availableReplicas: 2
    blueGreen: {activeSelector: 6bf4f9f96b}
    canary: {}
    conditions: *id019
    controllerPause: true
    currentPodHash: 7c8dd7dc9d
    message: BlueGreenPause
    observedGeneration: '3'
    pauseConditions:
    - {reason: BlueGreenPause, startTime: '2026-12-29T00:47:40Z'}
    phase: Paused
    readyReplicas: 2
    replicas: 4
    selector: app=web,rollouts-pod-template-hash=6bf4f9f96b
    stableRS: 6bf4f9f96b
    updatedReplicas: 2
- at: 7.8
  generation: 3
  status:
    HPAReplicas: 2
    availableReplicas: 2
    blueGreen: {activeSelector: 6bf4f9f96b}
    canary: {}
    conditions:
    - *id004
    - *id017
    - *id018
    - {lastTransitionTime: '2026-12-29T00:47:40Z', lastUpdateTime: '2026-12-29T00:47:40Z', message: Rollout is paused, reason: RolloutPaused, status: Unknown, type: Progressing}
    - {lastTransitionTime: '2026-12-29T00:47:40Z', lastUpdateTime: '2026-12-29T00:47:40Z', message: Rollout is paused, reason: RolloutPaused, status: 'True', type: Paused}
    controllerPause: true
    currentPodHash: 7c8dd7dc9d
    message: BlueGreenPause
    observedGeneration: '3'
    pauseConditions:
    - {reason: BlueGreenPause, startTime: '2026-12-29T00:47:40Z'}
    phase: Paused
    readyReplicas: 2
    replicas: 4
    selector: app=web,rollouts-pod-template-hash=6bf4f9f96b
    stableRS: 6bf4f9f96b
    updatedReplicas: 2
