# Recorded from Argo Rollouts' controller (v1.9.1). The node and the registry were simulated.
# applied: what kubectl apply was given. before: the live Rollout just before the plugin's first write.
# states: each distinct later state, `at` seconds after that write. template and replicas appear when they change;
# `by` says who changed them. Every status is whole; YAML aliases stand for repeated parts.
applied:
- apiVersion: argoproj.io/v1alpha1
  kind: Rollout
  metadata: {name: web, namespace: undo-through-pause}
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
          image: reg.example/undo-through-pause:1@sha256:54c35cc6fc62bf0815829e6fdeb936fe6ef3a1ddd048b1eeba264f8097101981
          resources:
            requests: {cpu: 100m}
    strategy:
      canary:
        steps:
        - {setWeight: 50}
        - pause: {}
before:
  generation: 1
  replicas: 2
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
      - image: reg.example/undo-through-pause:1@sha256:54c35cc6fc62bf0815829e6fdeb936fe6ef3a1ddd048b1eeba264f8097101981
        name: app
        resources:
          requests: {cpu: 100m}
  status:
    HPAReplicas: 2
    availableReplicas: 2
    blueGreen: {}
    canary: {}
    conditions: &id001
    - &id002 {lastTransitionTime: '2026-12-29T00:47:56Z', lastUpdateTime: '2026-12-29T00:47:56Z', message: RolloutCompleted, reason: RolloutCompleted, status: 'True', type: Completed}
    - &id003 {lastTransitionTime: '2026-12-29T00:47:56Z', lastUpdateTime: '2026-12-29T00:47:56Z', message: Rollout is healthy, reason: RolloutHealthy, status: 'True', type: Healthy}
    - {lastTransitionTime: '2026-12-29T00:47:56Z', lastUpdateTime: '2026-12-29T00:47:56Z', message: ReplicaSet "web-6fcbbd5f8b" has successfully progressed., reason: NewReplicaSetAvailable, status: 'True', type: Progressing}
    - &id004 {lastTransitionTime: '2026-12-29T00:47:56Z', lastUpdateTime: '2026-12-29T00:47:56Z', message: Rollout has minimum availability, reason: AvailableReason, status: 'True', type: Available}
    currentPodHash: 6fcbbd5f8b
    currentStepHash: 757f5f97b
    currentStepIndex: 2
    observedGeneration: '1'
    phase: Healthy
    readyReplicas: 2
    replicas: 2
    selector: app=web
    stableRS: 6fcbbd5f8b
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
      - image: reg.example/undo-through-pause:2@sha256:593cf8a44e67113fd47fd5534f95406b44ff49ab2e943e67023f54ac13b837eb
        name: app
        resources:
          requests: {cpu: 100m}
  status:
    HPAReplicas: 2
    availableReplicas: 2
    blueGreen: {}
    canary: {}
    conditions: *id001
    currentPodHash: 6fcbbd5f8b
    currentStepHash: 757f5f97b
    currentStepIndex: 2
    observedGeneration: '1'
    phase: Healthy
    readyReplicas: 2
    replicas: 2
    selector: app=web
    stableRS: 6fcbbd5f8b
    updatedReplicas: 2
- at: 0.04
  generation: 2
  status:
    HPAReplicas: 2
    availableReplicas: 2
    blueGreen: {}
    canary: {}
    conditions:
    - *id002
    - *id003
    - *id004
    - {lastTransitionTime: '2026-12-29T00:47:56Z', lastUpdateTime: '2026-12-29T00:48:00Z', message: Created new replica set "web-7679d66458", reason: NewReplicaSetCreated, status: 'True', type: Progressing}
    currentPodHash: 6fcbbd5f8b
    currentStepHash: 757f5f97b
    currentStepIndex: 2
    observedGeneration: '1'
    phase: Healthy
    readyReplicas: 2
    replicas: 2
    selector: app=web
    stableRS: 6fcbbd5f8b
    updatedReplicas: 2
- at: 0.05
  generation: 2
  status:
    HPAReplicas: 2
    availableReplicas: 2
    blueGreen: {}
    canary: {}
    conditions:
    - *id004
    - &id005 {lastTransitionTime: '2026-12-29T00:48:00Z', lastUpdateTime: '2026-12-29T00:48:00Z', message: Rollout is not healthy, reason: RolloutHealthy, status: 'False', type: Healthy}
    - &id007 {lastTransitionTime: '2026-12-29T00:47:56Z', lastUpdateTime: '2026-12-29T00:48:00Z', message: ReplicaSet "web-7679d66458" is progressing., reason: ReplicaSetUpdated, status: 'True', type: Progressing}
    - &id006 {lastTransitionTime: '2026-12-29T00:48:00Z', lastUpdateTime: '2026-12-29T00:48:00Z', message: RolloutCompleted, reason: RolloutCompleted, status: 'False', type: Completed}
    currentPodHash: 7679d66458
    currentStepHash: 757f5f97b
    currentStepIndex: 0
    message: more replicas need to be updated
    observedGeneration: '2'
    phase: Progressing
    readyReplicas: 2
    replicas: 2
    selector: app=web
    stableRS: 6fcbbd5f8b
- at: 0.09
  generation: 2
  status:
    HPAReplicas: 3
    availableReplicas: 2
    blueGreen: {}
    canary: {}
    conditions: &id008
    - *id004
    - *id005
    - *id006
    - *id007
    currentPodHash: 7679d66458
    currentStepHash: 757f5f97b
    currentStepIndex: 0
    message: more replicas need to be updated
    observedGeneration: '2'
    phase: Progressing
    readyReplicas: 2
    replicas: 3
    selector: app=web
    stableRS: 6fcbbd5f8b
    updatedReplicas: 1
- at: 0.14
  generation: 2
  status:
    HPAReplicas: 3
    availableReplicas: 3
    blueGreen: {}
    canary: {}
    conditions: *id008
    currentPodHash: 7679d66458
    currentStepHash: 757f5f97b
    currentStepIndex: 0
    message: more replicas need to be updated
    observedGeneration: '2'
    phase: Progressing
    readyReplicas: 3
    replicas: 3
    selector: app=web
    stableRS: 6fcbbd5f8b
    updatedReplicas: 1
- at: 0.18
  generation: 2
  status:
    HPAReplicas: 2
    availableReplicas: 2
    blueGreen: {}
    canary: {}
    conditions: *id008
    currentPodHash: 7679d66458
    currentStepHash: 757f5f97b
    currentStepIndex: 1
    message: more replicas need to be updated
    observedGeneration: '2'
    phase: Progressing
    readyReplicas: 2
    replicas: 2
    selector: app=web
    stableRS: 6fcbbd5f8b
    updatedReplicas: 1
- at: 0.2
  generation: 2
  status:
    HPAReplicas: 2
    availableReplicas: 2
    blueGreen: {}
    canary: {}
    conditions: *id008
    controllerPause: true
    currentPodHash: 7679d66458
    currentStepHash: 757f5f97b
    currentStepIndex: 1
    message: CanaryPauseStep
    observedGeneration: '2'
    pauseConditions:
    - {reason: CanaryPauseStep, startTime: '2026-12-29T00:48:00Z'}
    phase: Paused
    readyReplicas: 2
    replicas: 2
    selector: app=web
    stableRS: 6fcbbd5f8b
    updatedReplicas: 1
- at: 0.22
  generation: 2
  status:
    HPAReplicas: 2
    availableReplicas: 2
    blueGreen: {}
    canary: {}
    conditions: &id009
    - *id004
    - *id005
    - *id006
    - {lastTransitionTime: '2026-12-29T00:48:00Z', lastUpdateTime: '2026-12-29T00:48:00Z', message: Rollout is paused, reason: RolloutPaused, status: Unknown, type: Progressing}
    - &id010 {lastTransitionTime: '2026-12-29T00:48:00Z', lastUpdateTime: '2026-12-29T00:48:00Z', message: Rollout is paused, reason: RolloutPaused, status: 'True', type: Paused}
    controllerPause: true
    currentPodHash: 7679d66458
    currentStepHash: 757f5f97b
    currentStepIndex: 1
    message: CanaryPauseStep
    observedGeneration: '2'
    pauseConditions:
    - {reason: CanaryPauseStep, startTime: '2026-12-29T00:48:00Z'}
    phase: Paused
    readyReplicas: 2
    replicas: 2
    selector: app=web
    stableRS: 6fcbbd5f8b
    updatedReplicas: 1
- at: 4.28
  generation: 2
  status:
    HPAReplicas: 2
    availableReplicas: 2
    blueGreen: {}
    canary: {}
    conditions: *id009
    controllerPause: true
    currentPodHash: 7679d66458
    currentStepHash: 757f5f97b
    currentStepIndex: 1
    message: CanaryPauseStep
    observedGeneration: '2'
    phase: Paused
    readyReplicas: 2
    replicas: 2
    selector: app=web
    stableRS: 6fcbbd5f8b
    updatedReplicas: 1
- at: 4.3
  generation: 2
  status:
    HPAReplicas: 2
    availableReplicas: 2
    blueGreen: {}
    canary: {}
    conditions:
    - *id004
    - *id005
    - *id006
    - {lastTransitionTime: '2026-12-29T00:48:00Z', lastUpdateTime: '2026-12-29T00:48:04Z', message: Rollout is resumed, reason: RolloutResumed, status: Unknown, type: Progressing}
    - &id012 {lastTransitionTime: '2026-12-29T00:48:04Z', lastUpdateTime: '2026-12-29T00:48:04Z', message: Rollout is paused, reason: RolloutPaused, status: 'False', type: Paused}
    controllerPause: true
    currentPodHash: 7679d66458
    currentStepHash: 757f5f97b
    currentStepIndex: 1
    message: more replicas need to be updated
    observedGeneration: '2'
    phase: Progressing
    readyReplicas: 2
    replicas: 2
    selector: app=web
    stableRS: 6fcbbd5f8b
    updatedReplicas: 1
- at: 4.31
  generation: 2
  status:
    HPAReplicas: 2
    availableReplicas: 2
    blueGreen: {}
    canary: {}
    conditions:
    - *id004
    - *id005
    - *id006
    - *id010
    - &id011 {lastTransitionTime: '2026-12-29T00:48:04Z', lastUpdateTime: '2026-12-29T00:48:04Z', message: ReplicaSet "web-7679d66458" is progressing., reason: ReplicaSetUpdated, status: 'True', type: Progressing}
    currentPodHash: 7679d66458
    currentStepHash: 757f5f97b
    currentStepIndex: 2
    message: more replicas need to be updated
    observedGeneration: '2'
    phase: Progressing
    readyReplicas: 2
    replicas: 2
    selector: app=web
    stableRS: 6fcbbd5f8b
    updatedReplicas: 1
- at: 4.32
  generation: 2
  status:
    HPAReplicas: 2
    availableReplicas: 2
    blueGreen: {}
    canary: {}
    conditions:
    - *id004
    - *id005
    - *id006
    - *id011
    - *id012
    currentPodHash: 7679d66458
    currentStepHash: 757f5f97b
    currentStepIndex: 2
    message: more replicas need to be updated
    observedGeneration: '2'
    phase: Progressing
    readyReplicas: 2
    replicas: 2
    selector: app=web
    stableRS: 6fcbbd5f8b
    updatedReplicas: 1
- at: 4.37
  generation: 2
  status:
    HPAReplicas: 3
    availableReplicas: 2
    blueGreen: {}
    canary: {}
    conditions:
    - *id004
    - *id005
    - *id006
    - *id012
    - *id011
    currentPodHash: 7679d66458
    currentStepHash: 757f5f97b
    currentStepIndex: 2
    message: old replicas are pending termination
    observedGeneration: '2'
    phase: Progressing
    readyReplicas: 2
    replicas: 3
    selector: app=web
    stableRS: 6fcbbd5f8b
    updatedReplicas: 2
- at: 4.45
  generation: 2
  status:
    HPAReplicas: 3
    availableReplicas: 3
    blueGreen: {}
    canary: {}
    conditions:
    - *id004
    - *id005
    - *id012
    - *id011
    - &id013 {lastTransitionTime: '2026-12-29T00:48:04Z', lastUpdateTime: '2026-12-29T00:48:04Z', message: RolloutCompleted, reason: RolloutCompleted, status: 'True', type: Completed}
    currentPodHash: 7679d66458
    currentStepHash: 757f5f97b
    currentStepIndex: 2
    message: old replicas are pending termination
    observedGeneration: '2'
    phase: Progressing
    readyReplicas: 3
    replicas: 3
    selector: app=web
    stableRS: 7679d66458
    updatedReplicas: 2
- at: 4.49
  generation: 2
  status: &id014
    HPAReplicas: 2
    availableReplicas: 2
    blueGreen: {}
    canary: {}
    conditions:
    - *id004
    - *id012
    - *id013
    - {lastTransitionTime: '2026-12-29T00:48:04Z', lastUpdateTime: '2026-12-29T00:48:04Z', message: Rollout is healthy, reason: RolloutHealthy, status: 'True', type: Healthy}
    - {lastTransitionTime: '2026-12-29T00:48:04Z', lastUpdateTime: '2026-12-29T00:48:04Z', message: ReplicaSet "web-7679d66458" has successfully progressed., reason: NewReplicaSetAvailable, status: 'True', type: Progressing}
    currentPodHash: 7679d66458
    currentStepHash: 757f5f97b
    currentStepIndex: 2
    observedGeneration: '2'
    phase: Healthy
    readyReplicas: 2
    replicas: 2
    selector: app=web
    stableRS: 7679d66458
    updatedReplicas: 2
- at: 4.97
  generation: 3
  by: plugin
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
      - image: reg.example/undo-through-pause:1@sha256:54c35cc6fc62bf0815829e6fdeb936fe6ef3a1ddd048b1eeba264f8097101981
        name: app
        resources:
          requests: {cpu: 100m}
  status: *id014
- at: 5.02
  generation: 3
  status:
    HPAReplicas: 2
    availableReplicas: 2
    blueGreen: {}
    canary: {}
    conditions:
    - *id004
    - *id012
    - &id015 {lastTransitionTime: '2026-12-29T00:48:05Z', lastUpdateTime: '2026-12-29T00:48:05Z', message: Rollout is not healthy, reason: RolloutHealthy, status: 'False', type: Healthy}
    - &id017 {lastTransitionTime: '2026-12-29T00:48:04Z', lastUpdateTime: '2026-12-29T00:48:05Z', message: ReplicaSet "web-6fcbbd5f8b" is progressing., reason: ReplicaSetUpdated, status: 'True', type: Progressing}
    - &id016 {lastTransitionTime: '2026-12-29T00:48:05Z', lastUpdateTime: '2026-12-29T00:48:05Z', message: RolloutCompleted, reason: RolloutCompleted, status: 'False', type: Completed}
    currentPodHash: 6fcbbd5f8b
    currentStepHash: 757f5f97b
    currentStepIndex: 0
    message: more replicas need to be updated
    observedGeneration: '3'
    phase: Progressing
    readyReplicas: 2
    replicas: 2
    selector: app=web
    stableRS: 7679d66458
- at: 5.17
  generation: 3
  status:
    HPAReplicas: 3
    availableReplicas: 2
    blueGreen: {}
    canary: {}
    conditions: &id018
    - *id004
    - *id012
    - *id015
    - *id016
    - *id017
    currentPodHash: 6fcbbd5f8b
    currentStepHash: 757f5f97b
    currentStepIndex: 0
    message: more replicas need to be updated
    observedGeneration: '3'
    phase: Progressing
    readyReplicas: 2
    replicas: 3
    selector: app=web
    stableRS: 7679d66458
    updatedReplicas: 1
- at: 5.24
  generation: 3
  status:
    HPAReplicas: 3
    availableReplicas: 3
    blueGreen: {}
    canary: {}
    conditions: *id018
    currentPodHash: 6fcbbd5f8b
    currentStepHash: 757f5f97b
    currentStepIndex: 0
    message: more replicas need to be updated
    observedGeneration: '3'
    phase: Progressing
    readyReplicas: 3
    replicas: 3
    selector: app=web
    stableRS: 7679d66458
    updatedReplicas: 1
- at: 5.31
  generation: 3
  status:
    HPAReplicas: 2
    availableReplicas: 2
    blueGreen: {}
    canary: {}
    conditions: *id018
    currentPodHash: 6fcbbd5f8b
    currentStepHash: 757f5f97b
    currentStepIndex: 1
    message: more replicas need to be updated
    observedGeneration: '3'
    phase: Progressing
    readyReplicas: 2
    replicas: 2
    selector: app=web
    stableRS: 7679d66458
    updatedReplicas: 1
- at: 5.33
  generation: 3
  status:
    HPAReplicas: 2
    availableReplicas: 2
    blueGreen: {}
    canary: {}
    conditions: *id018
    controllerPause: true
    currentPodHash: 6fcbbd5f8b
    currentStepHash: 757f5f97b
    currentStepIndex: 1
    message: CanaryPauseStep
    observedGeneration: '3'
    pauseConditions:
    - {reason: CanaryPauseStep, startTime: '2026-12-29T00:48:05Z'}
    phase: Paused
    readyReplicas: 2
    replicas: 2
    selector: app=web
    stableRS: 7679d66458
    updatedReplicas: 1
- at: 5.34
  generation: 3
  status:
    HPAReplicas: 2
    availableReplicas: 2
    blueGreen: {}
    canary: {}
    conditions:
    - *id004
    - *id015
    - *id016
    - {lastTransitionTime: '2026-12-29T00:48:05Z', lastUpdateTime: '2026-12-29T00:48:05Z', message: Rollout is paused, reason: RolloutPaused, status: Unknown, type: Progressing}
    - {lastTransitionTime: '2026-12-29T00:48:05Z', lastUpdateTime: '2026-12-29T00:48:05Z', message: Rollout is paused, reason: RolloutPaused, status: 'True', type: Paused}
    controllerPause: true
    currentPodHash: 6fcbbd5f8b
    currentStepHash: 757f5f97b
    currentStepIndex: 1
    message: CanaryPauseStep
    observedGeneration: '3'
    pauseConditions:
    - {reason: CanaryPauseStep, startTime: '2026-12-29T00:48:05Z'}
    phase: Paused
    readyReplicas: 2
    replicas: 2
    selector: app=web
    stableRS: 7679d66458
    updatedReplicas: 1
